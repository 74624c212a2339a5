"""The explorer's screen, and the only package that imports Textual.

`app.py` wires, `screen.py` and `app.tcss` lay out, and `tasks.py` and `analyser.py` keep the session up to date.
Each feature is a module with its widget, its text and its keys, and builds on `base/`.
"""

from textual import constants

# A new layout takes two or three frames, and at the usual 60 a second a key would spend its time waiting for them.
# Frames are drawn only when something has changed. Textual reads this when its screens are first imported.
constants.MAX_FPS = 500  # type: ignore[misc]
