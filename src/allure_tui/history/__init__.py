"""Earlier runs, and what they say of a test. Nothing here writes.

past.py     the runs, and how a test is found in them
record.py   one test's past, and what follows from it
files.py    reads Allure's history files
baseline.py the metrics' earlier values, from Allure 3's file
results.py  reads earlier results
lazy.py     chooses among those, when the past is first needed
trends.py   what has changed over the runs
"""
