"""A first look at whatever is selected."""
