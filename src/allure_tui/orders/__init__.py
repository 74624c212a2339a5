"""What Allure's streaming gate does in one order, and over all orders."""
