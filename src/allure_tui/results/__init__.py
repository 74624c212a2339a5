"""Find, read and watch result files."""
