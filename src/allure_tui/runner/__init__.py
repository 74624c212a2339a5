"""The user's test command: starting, suspending and stopping it, and what it prints."""
