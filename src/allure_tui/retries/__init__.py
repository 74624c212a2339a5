"""Group attempts into tests, as each generation of Allure does."""
