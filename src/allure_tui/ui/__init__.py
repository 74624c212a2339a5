"""The explorer's screen, and the only package that imports Textual.

`app.py` wires, and `app.tcss` lays out. `screens/main.py` holds the panes and pages, which are in `widgets/` and get
their text from `lines/`. Each file in `actions/` is one group of keys.
"""

from textual import constants

# A new layout takes two or three frames, and at the usual 60 a second a key would spend its time waiting for them.
# Frames are drawn only when something has changed. Textual reads this when its screens are first imported.
constants.MAX_FPS = 500  # type: ignore[misc]
