"""The explorer on a pseudo-terminal: how soon it shows, how soon it answers a key, and what it writes."""

import json
import re
import time
from itertools import cycle, islice
from statistics import median, quantiles

import psutil

from benchmarks.commands import gate
from benchmarks.make_results import attempt
from benchmarks.measure import MIB, OURS, Row, memory_samples, resident, seconds
from tests.support.terminal import Terminal

LOADED, PATIENCE = " days ago", 200
IDLE_SECONDS = 20
PANES = {"2": "z maximise", "1": "/ find", "?": "Help: ", "\x1b": "1:Tests"}
"""Keys whose effect cannot be taken for that of arriving results, with what each brings on screen."""
SORTS = ("name", "duration", "attempts", "reading order", "status")


def rows(data):
    many = data.folder(100_000)
    yield from _start(many, data.folder(3))
    yield from _keys("100,000", many)
    yield from _causes(data.folder(100_000, failing=True))
    yield from _bytes_and_rest(many)


def worker_rows(data):
    folder = data.lanes()
    took, judging = seconds([*OURS, "workers", folder], gate(folder), runs=3)
    yield Row("`workers`, 100,000 results on 200 lanes", f"{took:.1f} s", f"{took / judging:.1f}× the time of `gate`")
    with _open(folder) as terminal:
        terminal.wait_for(LOADED, PATIENCE)
        _wait_until_idle(terminal)
        yield Row("Opening the workers, the first time", f"{_latency(terminal, 'w', 'began at'):.0f} ms")
        across = [_moved(terminal, key, r"lane \d+ of") for key in "g" + "j" * 40 + "Gg" * 3]
        yield _percentile("A move to another lane", across)
        along = [_moved(terminal, key, r"variant-\d.*began at.*took") for key in "l" * 20 + "h" * 10 + "n" * 10]
        yield _percentile("A move along a lane, or to a failure", along)
        zooms = [_moved(terminal, key, r"\d+×") for key in "+" + "++++----" * 4]
        yield _percentile("A zoom", zooms)
        most = max(_written(terminal, key) for key in "jjjkkk") / 1000
        yield Row("Output for a move to another lane, at most", f"{most:.1f} KB")


def million_rows(data):
    yield from _keys("1,000,000", million := data.folder(1_000_000))
    yield _memory(million)


def _open(folder):
    return Terminal(folder, size=(120, 36), command=OURS)


def _start(many, few):
    def first_and_full(folder):
        began = time.perf_counter()
        with _open(folder) as terminal:
            return terminal.wait_for("1:Tests") - began, terminal.wait_for(LOADED) - began

    turns = [(*first_and_full(many), first_and_full(few)[0], *seconds(gate(many), runs=1)) for _ in range(5)]
    first, full, least, judging = map(median, zip(*turns, strict=True))
    compared = f"{first / least:.1f}× the {least:.2f} s of 3 results"
    yield Row("First screen, 100,000 results", f"{first:.2f} s", compared)
    compared = f"{full / judging:.1f}× the {judging:.2f} s of `gate`"
    yield Row("Full load, 100,000 results", f"{full:.2f} s", compared)


def _latency(terminal, key, shown):
    """Milliseconds from the key to the output that shows its effect."""
    shows = shown if callable(shown) else lambda text: shown in text
    time.sleep(0.03)
    while terminal.read(0):
        pass
    assert not shows(terminal.text), f"the effect of {key!r} is on the screen before it:\n{terminal.text}"
    sent = time.perf_counter()
    terminal.send(key)
    terminal.collect()
    return 1000 * (terminal.wait_for(shows) - sent)


def _moved(terminal, key, pattern):
    """For a key that moves whatever the pattern finds."""

    def place(text):
        return (found := re.search(pattern, text)) and (found.start(), found[0])

    before = place(terminal.text)
    return _latency(terminal, key, lambda text: place(text) not in (before, None))


def _typed(terminal, text):
    """For the last letter of a filter, which moves the prompt's cursor on."""
    prompt = terminal.screen.buffer[terminal.screen.lines - 1]
    return _latency(terminal, text[-1], lambda screen: prompt[len(" / " + text)].reverse)


def _percentile(name, latencies):
    slow = quantiles(latencies, n=20, method="inclusive")[-1]
    return Row(name, f"{slow:.0f} ms", f"slowest of {len(latencies)}: {max(latencies):.0f} ms")


def _causes(folder):
    with _open(folder) as terminal:
        terminal.wait_for("by cause", PATIENCE)
        _wait_until_idle(terminal)
        moves = [_moved(terminal, key, "\n│▸") for key in "jjjkkk" * 5]
        yield _percentile("A move among the causes of 100,000 failures", moves)
        folds = [_latency(terminal, "\r", shown) for shown in ("│▸− ", "│▸+ ") * 15]
        yield _percentile("Folding or unfolding one", folds)


def _keys(size, folder):
    def row(name, latencies):
        return _percentile(f"{name}, {size} results", latencies)

    loading = []
    while len(loading) < 60:
        with _open(folder) as terminal:
            terminal.wait_for(lambda text: re.search(r"[1-9]\d flaky|≈ [1-9]\d", text), PATIENCE)
            for key, shown in cycle(PANES.items()):
                if LOADED in terminal.text:
                    break
                loading.append(_latency(terminal, key, shown))
    yield row("A key while loading", loading)

    with _open(folder) as terminal:
        terminal.wait_for(LOADED, PATIENCE)
        panes = [_latency(terminal, key, shown) for key, shown in islice(cycle(PANES.items()), 100)]
        yield row("A key just after loading", panes)
        _wait_until_idle(terminal)
        yield row("A cursor move", [_moved(terminal, key, "\n│▸") for key in "j" * 15 + "k" * 15 + "Gg" * 5])
        _latency(terminal, "t", "Timeline")
        yield row("A jump on the timeline", [_moved(terminal, key, r"result [\d,]+ of") for key in "[bLLLnnH]N]" * 4])
        _latency(terminal, "t", "/ find")
        yield row("A change of sort", [_latency(terminal, "s", f"Sorted by {sort}") for sort in SORTS * 8])
        pages = [("\r", "Detail ─"), ("\x1b", "1:Tests"), ("/", "status:failed"), ("\x1b", "q quit")]
        yield row("Opening or closing a page or a prompt", [_latency(terminal, *each) for each in pages * 10])
        focus = [("\t", "p path"), ("\x1b[Z", "/ find")]
        yield row("A change of focus", [_latency(terminal, *each) for each in focus * 20])
        terminal.send("/")
        typed = "test_case_123 status:passed label:suite=test"
        yield row("A filter keystroke", [_typed(terminal, typed[: n + 1]) for n in range(len(typed))])


def _wait_until_idle(terminal):
    process = psutil.Process(terminal.child.pid)
    while process.cpu_percent(1) > 10:
        terminal.drain()
    terminal.drain()


def _bytes_and_rest(folder):
    with _open(folder) as terminal:
        began, before = terminal.wait_for("1:Tests"), len(terminal.written)
        ended = terminal.wait_for(LOADED)
        rate = (len(terminal.written) - before) / (ended - began) / 1000
        yield Row("Output while loading", f"{rate:.0f} KB/s")
        _wait_until_idle(terminal)

        most = max(_written(terminal, key) for key in "j" * 15 + "k" * 15) / 1000
        yield Row("Output for a cursor move, at most", f"{most:.1f} KB")

        process = psutil.Process(terminal.child.pid)
        memory, share = resident(process), process.cpu_percent(IDLE_SECONDS)
        growth, written = (resident(process) - memory) / MIB, _written(terminal, "")
        yield Row(f"Output in {IDLE_SECONDS} idle seconds", f"{written} bytes")
        yield Row("Idle on 100,000 results, share of a core", f"{share:.1f}%")
        yield Row("its growth in memory", f"{growth:.1f} MiB")

        _latency(terminal, "t", "Timeline")
        slowest = max(_arrivals(terminal, folder))
        yield Row("A new result shows, slowest of 10", f"{slowest:.2f} s")


def _written(terminal, key):
    before = len(terminal.written)
    terminal.send(key)
    terminal.drain()
    return len(terminal.written) - before


def _arrivals(terminal, folder):
    paths = [folder / f"late-{number}-result.json" for number in range(10)]
    try:
        for number, path in enumerate(paths, 100_001):
            began = time.perf_counter()
            path.write_text(json.dumps(attempt(number, "passed", 1_760_005_000_000, path.name)))
            yield terminal.wait_for(f"of {number:,}") - began
            time.sleep(0.37)
    finally:
        for path in paths:
            path.unlink(missing_ok=True)


def _memory(folder):
    with _open(folder) as terminal, memory_samples(terminal.child.pid) as samples:
        terminal.wait_for(LOADED, PATIENCE)
        _wait_until_idle(terminal)
    peak = max(samples) / MIB
    return Row("Memory, 1,000,000 results", f"{peak:,.0f} MiB")
