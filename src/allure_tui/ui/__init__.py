"""The explorer's screen, and the only package that imports Textual.

`app.py` wires, and `app.tcss` lays out. `screens/main.py` holds the panes and pages, which are in `widgets/` and get
their text from `lines/`. Each file in `actions/` is one group of keys.
"""
