"""The explorer's state, and the pure analyses behind it. It has no Textual and starts no worker.

`Session` is the state: what has been read (`LiveRun`), how that is shown (`View`), the place in it (`Playhead`), the
rows of the list (`TestList`), and what has been worked out (`Analyses`). `ui/tasks.py` keeps it up to date.
"""
