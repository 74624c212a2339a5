"""A terminal explorer for Allure test results. Every module here is private: use the command line."""

__version__ = "0.4.0"
