"""The explorer's state, which changes only through its methods, and the background work behind it. No Textual.

`Session` is the state. It is made of what has been read (`Intake`), the order in which that is shown
(`Arrangement`), the place in it (`Playhead`), the rows of the list (`TestList`), and what is worked out in threads
(`Analyses`). `Scheduler` moves all that on, a few milliseconds at a time.
"""
