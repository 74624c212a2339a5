"""Running tests again, and editing them."""
