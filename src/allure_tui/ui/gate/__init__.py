"""The verdict and the rules."""
