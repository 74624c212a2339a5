"""From the arguments to chunks of attempts: patterns, archives, reading on several cores, and watching."""
