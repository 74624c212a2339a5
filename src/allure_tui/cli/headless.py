"""The name by which `main` calls the gate."""

from allure_tui.cli.gate import gate

__all__ = ["gate"]
