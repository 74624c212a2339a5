"""Earlier runs, and what they say of a test. Nothing here writes.

past.py       the runs, and how a test is found in them
record.py     one test's past, and whether it is flaky
files.py      reads Allure's history files
baseline.py   the metrics' earlier values, from Allure 3's file
results.py    reads earlier results
lazy.py       chooses among those, when the past is first needed
incidents.py  outages, which are no flakiness
since.py      where a failure began; changes.py says what differed then
missing.py    the usual tests that a run lacks
trends.py     what has changed over the runs
"""
