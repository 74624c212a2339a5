"""A made-up run of two shards, for the picture of the workers."""

import json
import random
import time
from itertools import count

from tests.support.results import result, write

TESTS = ["add", "remove", "merge", "refund", "export", "search", "sign_in", "totals"]
LANES = {("shard-1", "gw0"): 30, ("shard-1", "gw1"): 27, ("shard-2", "gw0"): 34, ("shard-2", "gw1"): 22}
SLOW_LANE = ("shard-2", "gw0")
FIXTURE_MS = 120_000
FAILURES = (17, 19, 20, 26)


def write_shards(root):
    generator = random.Random(2)
    began = int(time.time() - 900) * 1000
    names = (f"test_{test}[{number}]" for number in count(1) for test in TESTS)
    for lane, size in LANES.items():
        shard, thread = lane
        clock = began + FIXTURE_MS * (lane == SLOW_LANE)
        results = []
        for number in range(size):
            took = generator.choice([2, 3, 3, 5, 8, 19]) * 1000 + generator.randrange(900)
            fails = lane == SLOW_LANE and number in FAILURES
            fields = {"status": "failed", "message": "the session is stale"} if fails else {}
            results.append(result(next(names), start=clock, stop=clock + took, labels={"thread": thread}, **fields))
            clock += took + 200
        folder = write(*results, folder=root / shard)
        if lane == SLOW_LANE:
            fixture = {"name": "warehouse", "status": "passed", "start": began, "stop": began + FIXTURE_MS}
            container = {"uuid": "1", "children": [results[0]["uuid"]], "befores": [fixture]}
            (folder / "1-container.json").write_text(json.dumps(container))
