"""Checks that say why results were, or were not, merged."""
