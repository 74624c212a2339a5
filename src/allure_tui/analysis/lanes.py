"""Put each attempt on the lane of its worker, by its input and its labels `host` and `thread`.

A lane is not always one process, nor one test at a time. Playwright keeps the label when it restarts a worker, and
concurrent tests can share a thread. Such a lane can be split into *inferred* ones, which serve only to draw it: nothing
says which of its tests shared a worker.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from heapq import heappop, heappush
from itertools import accumulate
from statistics import median_low
from typing import NamedTuple

from allure_tui.analysis.shards import input_names, short_input_names
from allure_tui.formats.containers import containers_in
from allure_tui.model import scan
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.fields import labels_of, milliseconds, records, text, texts
from allure_tui.model.pacing import checkpoint, paced
from allure_tui.model.text.names import natural_key
from allure_tui.model.text.wording import DAY
from allure_tui.verdict.run import Run

_FARTHEST_REAL_START = 365 * DAY
"""A start that is further than this from the median start is a placeholder, such as 0."""
_SAMPLE_SIZE = 1000
ROUNDING_MS = 5
"""Tests that follow each other may seem to overlap by this much."""
MOST_INFERRED = 256
"""A lane is split into no more than this many, since each costs time and nobody can read them all."""
_NO_THREAD = "(no thread)"
_NO_WORKER = "-worker--1"
"""How Playwright's label ends for a test that it never started."""


class _Address(NamedTuple):
    folder: Folder
    host: str
    thread: str


def start_of(attempt: Attempt) -> float:
    return attempt.start or 0


def stop_of(attempt: Attempt) -> float:
    return (attempt.start or 0) + attempt.duration


class Lane:
    """One worker or, where the results name no thread, one shard."""

    def __init__(
        self, input: str, host: str, thread: str, name: str, attempts: list[Attempt], is_inferred: bool = False
    ) -> None:
        self.input = input
        self.host = host
        self.thread = thread
        self.name = name
        """The shortest name that tells this lane from the others."""
        self.is_inferred = is_inferred
        self.attempts = sorted(attempts, key=lambda attempt: (attempt.start, attempt.duration))
        self._longest = max(attempt.duration for attempt in attempts)

    @cached_property
    def is_shared(self) -> bool:
        """Whether several tests ran on it at once. Jest gives a retry the start of the attempt before it."""
        latest = self.attempts[0]
        for attempt in paced(self.attempts):
            if start_of(attempt) + ROUNDING_MS < stop_of(latest) and _ran_together(latest, attempt):
                return True
            if stop_of(attempt) > stop_of(latest):
                latest = attempt
        return False

    def without(self, left_out: set[Attempt]) -> "Lane | None":
        """Return the lane without these attempts, or None if it has no others."""
        if left_out.isdisjoint(self.attempts):
            return self
        kept = [attempt for attempt in self.attempts if attempt not in left_out]
        return Lane(self.input, self.host, self.thread, self.name, kept) if kept else None

    def split(self) -> list["Lane"]:
        """Return the fewest inferred lanes on which no tests overlap."""
        spans = ((start_of(each), stop_of(each) - ROUNDING_MS) for each in paced(self.attempts))
        members: dict[int, list[Attempt]] = {}
        for attempt, row in zip(self.attempts, rows_for(spans), strict=True):
            members.setdefault(row % MOST_INFERRED, []).append(attempt)
        name = "lane" if self.name == _NO_THREAD else self.name
        return [
            Lane(self.input, self.host, self.thread, f"{name} ~{row + 1}", attempts, is_inferred=True)
            for row, attempts in members.items()
        ]

    def __contains__(self, attempt: Attempt) -> bool:
        first = bisect_left(self.attempts, start_of(attempt), key=start_of)
        beyond = bisect_right(self.attempts, start_of(attempt), key=start_of)
        return attempt in self.attempts[first:beyond]

    def index_of(self, attempt: Attempt) -> int:
        return self.attempts.index(attempt, bisect_left(self.attempts, start_of(attempt), key=start_of))

    def before(self, attempt: Attempt) -> Iterator[Attempt]:
        """Yield the attempts on this lane that had ended when the given one started, the latest first.

        Times are in milliseconds, so an attempt that ended in the same millisecond is included.
        """
        started = bisect_right(self.attempts, start_of(attempt), key=start_of)
        for index in reversed(range(started)):
            other = self.attempts[index]
            if other is not attempt and stop_of(other) <= start_of(attempt):
                yield other

    def during(self, start: float, stop: float) -> list[Attempt]:
        first = bisect_left(self.attempts, start - self._longest, key=start_of)
        beyond = bisect_left(self.attempts, stop, key=start_of)
        return [attempt for attempt in self.attempts[first:beyond] if stop_of(attempt) > start]


class Lanes:
    """The lanes of the latest run, sorted by name. There are none if nothing shows a worker or a shard."""

    def __init__(self, run: Run) -> None:
        reruns = run.repeats.reruns
        attempts = run.store.attempts
        self.current = attempts
        if reruns.repeated_by or reruns.executions.run_starts:
            self.current = [each for each in scan.all_attempts(run.store) if not reruns.is_left_over(each)]
        self.left_over = len(attempts) - len(self.current)
        """How many results are of an earlier run."""
        timed = _with_real_starts(self.current)
        self.untimed = len(self.current) - len(timed)
        self._by_address = _lanes_of(timed, run.folders)
        self.all = sorted(self._by_address.values(), key=lambda lane: natural_key(lane.name))

    def lane_of(self, attempt: Attempt) -> Lane | None:
        lane = self._by_address.get(_address_of(attempt))
        return lane if lane and attempt in lane else None

    def alongside(self, attempt: Attempt) -> list[tuple[Attempt, Lane]]:
        """Return the attempts that ran at the same time as this one, with their lanes, the longest overlap first."""
        start = start_of(attempt)
        stop = stop_of(attempt)
        others = [(other, lane) for lane in self.all for other in lane.during(start, stop) if other is not attempt]
        return sorted(others, key=lambda pair: -_overlap(attempt, pair[0]))


def _overlap(one: Attempt, other: Attempt) -> float:
    return min(stop_of(one), stop_of(other)) - max(start_of(one), start_of(other))


def _ran_together(one: Attempt, other: Attempt) -> bool:
    is_the_same_test = one is other or (one.key is not None and one.key == other.key)
    return not is_the_same_test and _overlap(one, other) > ROUNDING_MS


def rows_for(spans: Iterable[tuple[float, float]]) -> Iterator[int]:
    """Yield the first row that is free for each span. They must come in the order of their starts."""
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    for start, stop in spans:
        while busy and busy[0][0] <= start:
            heappush(free, heappop(busy)[1])
        if stop <= start:  # it needs no room
            yield free[0] if free else 0
            continue
        row = heappop(free) if free else len(busy)
        heappush(busy, (stop, row))
        yield row


def restarts_the_worker(attempt: Attempt) -> bool:
    """Tell whether the runner starts a new process after this attempt, as Playwright does after a failure."""
    return attempt.failing and attempt.label("framework") == "playwright"


def most_at_once(spans: list[tuple[float, float]]) -> int:
    """Return how many of the spans overlap at the most."""
    changes = sorted([(stop, -1) for _, stop in spans] + [(start, 1) for start, _ in spans])
    return max(1, *accumulate(change for _, change in changes))


def _with_real_starts(attempts: list[Attempt]) -> list[Attempt]:
    timed = [attempt for attempt in paced(attempts) if attempt.has_start and attempt.start is not None]
    if not timed:
        return []
    middle = median_low(map(start_of, timed[:: len(timed) // _SAMPLE_SIZE + 1]))
    earliest = middle - _FARTHEST_REAL_START
    latest = middle + _FARTHEST_REAL_START
    return [attempt for attempt in paced(timed) if earliest < start_of(attempt) and stop_of(attempt) < latest]


def _address_of(attempt: Attempt) -> _Address:
    return _Address(attempt.folder, *_host_and_thread(attempt.raw_labels))


@lru_cache(2**15)
def _host_and_thread(raw_labels: bytes) -> tuple[str, str]:
    first_values = dict(reversed(labels_of(raw_labels)))
    return first_values.get("host") or "", first_values.get("thread") or ""


def _lanes_of(attempts: list[Attempt], folders: list[Folder]) -> dict[_Address, Lane]:
    members: dict[_Address, list[Attempt]] = {}
    for attempt in paced(attempts):
        members.setdefault(_address_of(attempt), []).append(attempt)
    addresses = [address for address in members if not address.thread.endswith(_NO_WORKER)]
    inputs = input_names(folders)
    names = _names_of(addresses, folders)
    lanes = {}
    for address in addresses:
        checkpoint()
        lanes[address] = Lane(inputs[address.folder], address.host, address.thread, names[address], members[address])
    tells_nothing = len(lanes) == 1 and not any(lane.thread or lane.is_shared for lane in lanes.values())
    return {} if tells_nothing else lanes


def _names_of(addresses: list[_Address], folders: list[Folder]) -> dict[_Address, str]:
    inputs = short_input_names(folders)
    hosts_in = Counter(folder for folder, _ in {(address.folder, address.host) for address in addresses})
    names = {}
    for address in addresses:
        input = inputs[address.folder] if len(hosts_in) > 1 else ""
        host = address.host if hosts_in[address.folder] > 1 else ""
        thread = f"worker {address.thread}" if address.thread.isdecimal() else address.thread
        names[address] = " ".join(filter(None, (input, host, thread))) or _NO_THREAD
    return names


class FixtureRun(NamedTuple):
    name: str
    start: float
    stop: float


def fixtures_by_lane(lanes: list[Lane]) -> dict[Lane, list[FixtureRun]]:
    """Return the fixtures that ran on each lane. A fixture is on the lane of the first test that it ran for."""
    children_of: dict[str, list[str]] = {}
    found: list[tuple[list[FixtureRun], list[str]]] = []
    for folder in {lane.attempts[0].folder for lane in lanes}:
        for container in containers_in(folder):
            children = children_of[text(container.get("uuid"))] = texts(container.get("children"))
            fixtures = [*_runs_in(container.get("befores"), ""), *_runs_in(container.get("afters"), " (tear-down)")]
            if fixtures:
                found.append((fixtures, children))

    by_lane: dict[Lane, list[FixtureRun]] = {lane: [] for lane in lanes}
    if not found:
        return by_lane
    lane_of = {attempt.uuid(): lane for lane in lanes for attempt in paced(lane.attempts)}
    for fixtures, children in paced(found):
        if lane := next(filter(None, map(lane_of.get, _descendants(children, children_of))), None):
            by_lane[lane] += [fixture for fixture in fixtures if _is_near(fixture, lane)]
    return by_lane


def _runs_in(entries: object, remark: str) -> Iterator[FixtureRun]:
    for entry in records(entries):
        start = milliseconds(entry.get("start"))
        stop = milliseconds(entry.get("stop"))
        if start is not None and stop is not None and start < stop:
            name = text(entry.get("name")).partition("::")[0]  # pytest numbers the finalisers of a fixture
            yield FixtureRun((name or "(no name)") + remark, start, stop)


def _descendants(children: list[str], children_of: dict[str, list[str]]) -> Iterator[str]:
    seen = set()
    waiting = children[::-1]
    while waiting:
        uuid = waiting.pop()
        if uuid not in seen:
            seen.add(uuid)
            yield uuid
            waiting += reversed(children_of.get(uuid, ()))


def _is_near(fixture: FixtureRun, lane: Lane) -> bool:
    """Tell whether the fixture ran within a day of the lane's tests. If not, one of its times is a placeholder."""
    return start_of(lane.attempts[0]) - DAY < fixture.start and fixture.stop < stop_of(lane.attempts[-1]) + DAY
