"""Widgets that draw. The only package that imports Textual."""
