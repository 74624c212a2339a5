"""The replay: its keys, the timeline and the flips."""
