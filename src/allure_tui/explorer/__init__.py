"""The explorer's state and content, free of any widget."""
