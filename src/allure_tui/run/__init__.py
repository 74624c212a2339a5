"""A run, and the one pipeline that loads it, finished or live."""
