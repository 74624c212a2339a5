"""The terminal side of the explorer, and the only package that imports Textual."""
