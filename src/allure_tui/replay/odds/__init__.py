"""The share of all file orders in which Allure's gate is red.

Start at `share.py`, which tries these in turn:
    bounds.py        a proof that a rule holds in every order, or in none
    simulator.py     many orders judged at once, with placements.py and ranking.py
    formula.py       the exact share for the commonest gate
    extremes.py      guesses at a red and a green order

They rest on:
    items.py         what is the same in every order: directories, tests, which attempt is newer
    batches.py       where Allure stops reading to judge
    segments.py      how one array operation serves many tests

`command_odds.py` has the odds for the batches that Allure's real commands make.
"""
