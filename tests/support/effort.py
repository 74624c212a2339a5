"""How much random testing is done. `LONG_TESTS=1` asks for the longer run."""

import os


def rounds(usually, at_length):
    return at_length if os.environ.get("LONG_TESTS") else usually
