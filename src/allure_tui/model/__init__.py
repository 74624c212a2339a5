"""Define what a run is made of: attempts, their keys, the store, executions and styled lines. Nothing here does I/O."""
