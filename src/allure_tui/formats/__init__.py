"""Turn files into attempts, and read an attempt's detail on demand.

`format.py` says what a format provides, and `registry.py` lists the formats. `probe.py` asks them what a file is.
"""
