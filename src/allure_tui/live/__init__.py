"""Run the tests, and stop them once the verdict is certain."""
