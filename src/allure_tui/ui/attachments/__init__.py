"""The pages that show a text or an image."""
