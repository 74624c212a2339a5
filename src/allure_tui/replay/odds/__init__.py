"""The share of all file orders in which Allure's gate is red.

Start at `find_odds` in share.py. It tries a proof from bounds.py first. Failing that, it uses a formula, or has
simulator.py judge many orders at once, which placements.py lists or draws. All of them rest on items.py, which holds
what is the same in every order.

command_odds.py gives the odds for the batches that Allure's real commands make.
"""
