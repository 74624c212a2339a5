"""What is worked out about a judged run: causes, the filter, shards, workers and test plans."""
