"""Replay Allure's streaming gate in one order, find its odds over all orders, and give the advice that follows.

Allure reads results in batches. After each batch it adds to every rule's *running total* the attempts of that batch
that are no retry at that moment, and it never takes one back. A fast rule whose running total fails stops the run.
So one fact lies under everything here:

    An attempt is *counted* unless one that outranks it is read in the same batch or in an earlier one.

An attempt is outranked by a newer one at the same test, and by an equally new one that is read later. In the end a
final pass judges only the *survivors*, which nothing outranks. The gate is *red* if Allure exits 1 either way.

The ground
    columns.py        a fact about every attempt as an array, and what Allure makes of a file of many results
    contributions.py  which attempts add to which totals of a rule

One order
    orders.py         the names of the standard orders
    arrange.py        puts a run into one of them
    track.py          which attempts are counted in that order, and one rule's running total and true recount
    replay.py         the gate over that order: where it stops, and on what

All orders
    odds/             the share of them that are red

What follows
    explanation.py    all of the above for one run, which the reports are written from
    stopping.py       whether `allure run` killed the tests before a retry could be written
    advice.py         a config that cannot be falsely red
    reproduce.py      a small run that shows the false red on the real Allure

tests/replay checks the replay and the odds against the plain gate in tests/support/model.py, over every order.
"""
