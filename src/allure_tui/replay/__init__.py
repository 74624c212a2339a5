"""Allure's streaming gate, in one order and in all, and the advice that follows."""
