"""Allure's grouping and gate in the plainest way, as a check on the quick way. Also random input for both."""

from itertools import pairwise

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
    """Attempts at up to three tests in two browsers, in any order."""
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
    by_name = {name: [each for each in written if each["name"] == name] for name in "abc"}
    return [by_name[name].pop(0) for name in turns]


@st.composite
def groups(draw):
    """A gate of one or two groups, most of which fast-fail."""

    def group(number):
        keys = draw(st.lists(st.sampled_from(list(LIMITS)), min_size=1, max_size=2, unique=True))
        group_id = draw(st.sampled_from(("", f"g{number}")))
        fast = draw(st.integers(0, 3)) < 3
        limits = {key: draw(st.sampled_from(LIMITS[key])) for key in keys}
        return {"id": group_id, "fastFail": fast, **limits}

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
    """The survivors that are not muted."""
    survivors = (attempts[-1] for attempts in regroup(documents))
    return [each for each in survivors if not (is_failing(each) and each["statusDetails"]["muted"])]


def holds(key, limit, seen):
    failures = len([each for each in seen if is_failing(each)])
    passes = len([each for each in seen if each["status"] == "passed"])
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


def cuts_every(batch, results):
    """The positions at which equal batches end, the last one too."""
    return [min(start + batch, results) for start in range(0, results, batch)]


def first_breach(documents, gate, cuts):
    """The position at which a gate that judges at each of the cuts stops, or None."""
    running = {}
    for start, end in pairwise([0, *cuts]):
        counted = [each for each in judged(documents[:end]) if each in documents[start:end]]
        for group, key, limit in rules_of(gate):
            seen = running.setdefault((group.get("id"), key), [])
            seen.extend(counted)
            if group.get("fastFail") and not holds(key, limit, seen):
                return end
    return None


def is_red_with_cuts(documents, gate, cuts):
    return first_breach(documents, gate, cuts) is not None or not passes(documents, gate)


def is_red(documents, gate, batch):
    return is_red_with_cuts(documents, gate, cuts_every(batch, len(documents)))
