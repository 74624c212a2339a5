"""What a run is made of: attempts, their keys, the store, executions and styled lines. It reads no file."""
