"""Read earlier runs, and work out what they say about a test. Nothing here writes.

`lazy.py` reads the past when it is first needed, from Allure's history files (`files.py`) or from earlier results
(`results.py`). `past.py` finds a test in those runs, and `record.py` holds what they say about it. The other modules
each answer one question, such as since when a test has failed.
"""
