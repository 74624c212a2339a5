"""Speed and size, beside the real Allure. Run `python -m benchmarks`."""
