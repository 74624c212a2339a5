"""Where results come from: patterns, archives, watching, and the processes that read."""
