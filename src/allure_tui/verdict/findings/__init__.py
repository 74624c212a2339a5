"""Checks that say why the counts may not mean what they seem to. `checks` lists them."""
