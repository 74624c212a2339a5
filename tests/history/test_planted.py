"""Judge the trends on seeded histories, in which it is known what was planted."""

import random
from collections import Counter

from allure_tui.history.past import Past, as_a_past_run
from allure_tui.history.trends import trends_of
from allure_tui.model.chunk import Build
from allure_tui.model.dialects import ALLURE3
from tests.support.effort import rounds
from tests.support.past import DAY
from tests.support.results import empty_run, result, run_of

RUNS = 20
TESTS = 200
OF_EACH_KIND = 5
OUTAGE = "connection refused"


class History:
    """A suite on four workers, with noisy durations. One steady test in twenty fails once, for no reason."""

    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        names = [f"test_{number}" for number in range(TESTS)]
        chosen = iter(chance.sample(names, 4 * OF_EACH_KIND + TESTS // 20))

        def plant(make, count=OF_EACH_KIND):
            return {next(chosen): make() for _ in range(count)}

        self.retries = chance.random() < 0.5
        self.usual = {name: chance.lognormvariate(7, 1) for name in names}
        self.flaky = plant(lambda: chance.uniform(0.25, 0.5))
        self.broken = plant(lambda: range(chance.randrange(1, RUNS), RUNS))
        self.mended = plant(lambda: range((first := chance.randrange(1, RUNS - 6)), first + chance.randint(2, 6)))
        self.slow = plant(lambda: (chance.randrange(4, RUNS), chance.uniform(3, 8)))
        self.slips = {} if self.retries else plant(lambda: chance.randrange(RUNS), TESTS // 20)
        self.incidents = {night: self._outage(names) for night in chance.sample(range(RUNS - 1), 2)}
        self.steady = set(names).difference(self.flaky, self.broken, self.mended, self.slow)
        for name in self.slow:
            self.usual[name] = max(self.usual[name], 1000)

    def _outage(self, names):
        """It hits some or all of the tests that run meanwhile."""
        first = self.random.randrange(TESTS - 50)
        share = self.random.uniform(0.5, 1)
        return {name for name in names[first : first + self.random.randint(20, 50)] if self.random.random() < share}

    def errors(self, name, night):
        """Return that of each attempt, or None for a pass."""
        if night in self.broken.get(name, ()) or night in self.mended.get(name, ()):
            return [f"wrong total in {name}"] * (1 + self.retries)
        if name in self.incidents.get(night, ()):
            return [OUTAGE, None] if self.retries else [OUTAGE]
        if self.random.random() < self.flaky.get(name, 0) or self.slips.get(name) == night:
            return ["element is stale", self.random.choice([None, None, "element is stale"])][: 1 + self.retries]
        return [None]

    def results(self, night):
        clocks = [night * DAY / 1000] * 4
        for name, usual in self.usual.items():
            first_slow_night, factor = self.slow.get(name, (RUNS, 1))
            for error in self.errors(name, night):
                took = usual * self.random.lognormvariate(0, 0.2) * (factor if night >= first_slow_night else 1)
                clocks.sort()
                yield result(name, "failed" if error else "passed", clocks[0], round(took), error)
                clocks[0] += took / 1000
                if error:  # its retry starts later, on whichever worker
                    clocks = [max(clock, clocks[0]) for clock in clocks]

    def trends(self):
        past = Past(ALLURE3, "results")
        stores = [run_of(self.results(night)).store for night in range(RUNS)]
        past.add([as_a_past_run(store, past, str(night), Build()) for night, store in enumerate(stores)][::-1])
        return trends_of(past, empty_run().store, [])


def score(history):
    found = history.trends()
    flaky, slower, fixed = ({each.name.title for each in tests} for tests in (found.flaky, found.slower, found.fixed))
    failing = found.newly_failing + found.still_failing
    first_failed = {each.name.title: int(each.failing_since.first.name) for each in failing}
    nights = [int(incident.run.name) for incident in found.incidents if incident.cause == OUTAGE]
    return Counter(
        flakes=len(history.flaky),
        flakes_found=len(flaky.intersection(history.flaky)),
        breakages=len(history.broken) + len(history.mended),
        breakages_found=sum(first_failed[name] == run[0] and name not in flaky for name, run in history.broken.items())
        + len(history.mended.keys() - flaky),
        incidents=len(history.incidents),
        incidents_found=sum(nights.count(night) == 1 for night in history.incidents),
        false_incidents=sum(int(incident.run.name) not in history.incidents for incident in found.incidents),
        slowdowns=len(history.slow),
        slowdowns_found=len(slower.intersection(history.slow)),
        steady=len(history.steady),
        accused=len(history.steady & (flaky | slower)),
        fixed_for_nothing=len(fixed & history.steady - history.slips.keys()),
    )


def test_what_was_planted_is_found_and_steady_tests_are_left_alone():
    total = sum((score(History(seed)) for seed in range(rounds(20, 300))), Counter())
    print(dict(total))
    for kind in ("flakes", "breakages", "incidents", "slowdowns"):
        assert total[f"{kind}_found"] >= 0.9 * total[kind], kind
    assert total["accused"] < 0.01 * total["steady"]
    assert total["false_incidents"] <= 0.02 * total["incidents"]
    assert total["fixed_for_nothing"] < 0.01 * total["steady"]
