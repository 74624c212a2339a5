"""From failures to their causes, and on to a rerun."""
