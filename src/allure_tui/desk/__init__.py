"""How the panels are laid out, and what keys and clicks do to them. No widget is involved."""
