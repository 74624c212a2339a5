"""Turn the arguments into chunks of attempts: match patterns, unpack archives, read on several cores, and watch."""
