"""The files of a results directory. A format turns a file into attempts, and reads their detail on demand.

`format.py` says what a format provides, and `registry.py` lists those that there are.
"""
