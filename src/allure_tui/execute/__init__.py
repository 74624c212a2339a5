"""Run the user's tests: the test command, reruns and bisect.

command.py runs the test command and processes.py finds what it started, while supervise.py judges its results.

A *trial* is one run of that command for chosen tests. trials.py runs them and trial.py reads what one wrote.
commands.py and the two pytest modules make the runner choose just those tests. backup.py and leftovers.py leave the
user's results as they were. bisect.py uses trials to find the test that makes another fail.
"""
