"""Run the user's tests: the test command, reruns and bisect.

trials.py     runs the command for some tests, and trial.py reads what one such run wrote
commands.py   what to suggest as the command, and what to give the user to paste
pytest_*.py   have pytest run exactly those tests; so does jest_command.py for Jest
redirect.*    send the other runners' output into the trial's folder
backup.py     puts the user's results back, whatever the command did to them
leftovers.py  tells a trial's files from another job's
repeat.py     reruns tests
bisect.py     finds a polluter, by the search in narrowing.py
"""
