"""Allure's grouping and gate in the plainest way, as a check on the quick way. Also random input for both."""

from hypothesis import strategies as st

from tests.support.results import result

STATUSES = ("passed", "passed", "failed", "failed", "broken", "skipped")
LIMITS = {
    "maxFailures": (0, 1, 2),
    "minTestsCount": (1, 2, 3),
    "successRate": (0.3, 0.5, 1),
    "maxDuration": (50,),
    "allTestsContainEnv": ("chrome",),
    "environmentsTested": (["chrome"], ["chrome", "firefox"]),
}


@st.composite
def results(draw, most=12, ties=True, mutes=True):
    starts = draw(st.lists(st.integers(0, 3 if ties else 99), min_size=1, max_size=most, unique=not ties))
    return [
        result(
            draw(st.sampled_from("abc")),
            draw(st.sampled_from(STATUSES)),
            at=start,
            took=draw(st.sampled_from((10, 10, 90))),
            labels={"browser": draw(st.sampled_from(("chrome", "chrome", "chrome", "firefox")))},
            statusDetails={"muted": mutes and draw(st.integers(0, 5)) == 5},
        )
        for start in starts
    ]


@st.composite
def runner_output(draw, budget):
    """What a runner writes, in the order in which it is read. Data rows share a key, and a failure is retried."""
    written = []
    for name in "abc":
        rows = draw(st.integers(1, 3))
        for row in range(rows):
            # A first row that fails throughout looks like a whole test, so that nothing can foresee the next.
            must_recover = row == 0 and rows > 1
            failures = draw(st.integers(0, budget - 1 if must_recover else budget))
            statuses = ["failed"] * failures
            if failures < budget:
                statuses.append(draw(st.sampled_from(("passed", "passed", "skipped"))))
            for status in statuses:
                took = draw(st.sampled_from((10, 10, 90)))
                fields = {"labels": {"browser": "chrome"}, "statusDetails": {"muted": False}}
                written.append(result(name, status, at=len(written), took=took, **fields))
    turns = draw(st.permutations([each["name"] for each in written]))
    queues = {name: iter([each for each in written if each["name"] == name]) for name in "abc"}
    return [next(queues[name]) for name in turns]


@st.composite
def groups(draw):
    def group(number):
        keys = draw(st.lists(st.sampled_from(list(LIMITS)), min_size=1, max_size=2, unique=True))
        settings = {"id": draw(st.sampled_from(("", f"g{number}"))), "fastFail": draw(st.integers(0, 3)) < 3}
        return settings | {key: draw(st.sampled_from(LIMITS[key])) for key in keys}

    return [group(number) for number in range(draw(st.integers(1, 2)))]


def browser(document):
    return document["labels"][0]["value"]


def is_failing(document):
    return document["status"] in ("failed", "broken")


def regroup(documents):
    """Each test's attempts, oldest first."""
    tests = {}
    for document in documents:
        tests.setdefault((document["name"], browser(document)), []).append(document)
    return [sorted(attempts, key=lambda each: each["start"]) for attempts in tests.values()]


def judged(documents):
    survivors = (attempts[-1] for attempts in regroup(documents))
    return [each for each in survivors if not (is_failing(each) and each["statusDetails"]["muted"])]


def holds(key, limit, seen):
    failures, passes = sum(map(is_failing, seen)), sum(each["status"] == "passed" for each in seen)
    return {
        "maxFailures": lambda: failures <= limit,
        "minTestsCount": lambda: len(seen) >= limit,
        "successRate": lambda: passes / (passes + failures or 1) >= limit,
        "maxDuration": lambda: all(each["stop"] - each["start"] <= limit for each in seen),
        "allTestsContainEnv": lambda: all(browser(each) == limit for each in seen),
        "environmentsTested": lambda: set(limit) <= set(map(browser, seen)),
    }[key]()


def rules_of(gate):
    return [(group, key, limit) for group in gate for key, limit in group.items() if key in LIMITS]


def passes(documents, gate):
    return all(holds(key, limit, judged(documents)) for _, key, limit in rules_of(gate))


def first_breach(documents, gate, batch):
    totals = {}
    for start in range(0, len(documents), batch):
        read = documents[: start + batch]
        news = [each for each in judged(read) if each in read[start:]]
        for group, key, limit in rules_of(gate):
            (total := totals.setdefault((group.get("id"), key), [])).extend(news)
            if group.get("fastFail") and not holds(key, limit, total):
                return len(read)
    return None


def is_red(documents, gate, batch):
    return first_breach(documents, gate, batch) is not None or not passes(documents, gate)
