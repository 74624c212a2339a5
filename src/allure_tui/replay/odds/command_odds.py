"""How likely Allure's two real commands are to be red. Both cut their batches by the clock.

`allure quality-gate` judges what it has read every 100 ms, and every file takes time to read, containers and
attachments too. So its batches hold fewer files on a busy machine than on an idle one, and the answer is a range.

`allure run` looks for new files every 300 ms, and judges together what one look has found. A failure is counted if
a look falls between its file and that of its retry. The files' times are known and the moments of the looks are
not, so the run is replayed once for each of several such moments.
"""

import os
from typing import Literal, NamedTuple

import numpy as np

from allure_tui.model.attempt import Folder
from allure_tui.replay.arrange import Arranger
from allure_tui.replay.columns import Numbers
from allure_tui.replay.odds.bounds import Batches
from allure_tui.replay.odds.items import InputItems
from allure_tui.replay.odds.share import Odds, find_odds

IDLE_BATCH_FILES = 500
BUSY_BATCH_FILES = 60
LOOK_MS = 300
_SURELY_APART_MS = 900
"""A new folder is noticed up to 600 ms late, and reading and judging add 300 ms of slack."""
_MOMENTS_TRIED = 60
_FEWEST_MOMENTS_TRIED = 10
_MOST_RESULTS_REPLAYED = 1_000_000
_NEGLIGIBLE = 0.05


class GateOdds(NamedTuple):
    """The chance that `allure quality-gate` is red, once the next run has given the files new random names."""

    low: float
    high: float


class RunOdds(NamedTuple):
    word: Literal["red", "green", "uncertain"]
    chance: float | None
    """The chance of red, or None if the results lack the times to work it out."""


class CommandOdds(NamedTuple):
    quality_gate: GateOdds
    run: RunOdds


def odds_with_reports(by_batch_size: list[Odds]) -> CommandOdds:
    """Return always, never or uncertain for a run with reports.

    Reports keep their names from run to run and race to be read, so the share of red orders is not a probability.
    """
    if all(odds.red is None for odds in by_batch_size):
        return CommandOdds(GateOdds(0, 0), RunOdds("green", 0))
    if all(odds.green is None for odds in by_batch_size):
        return CommandOdds(GateOdds(1, 1), RunOdds("red", 1))
    return CommandOdds(GateOdds(0, 1), RunOdds("uncertain", None))


def quality_gate_odds(input_items: InputItems) -> GateOdds:
    """The share of red orders with the batches of an idle machine, and with those of a busy one."""
    files_on_disk = [_count_files(folder) for folder in input_items.run.folders]
    files_in = np.maximum(files_on_disk, input_items.results_in)
    chances = []
    for batch_files in (IDLE_BATCH_FILES, BUSY_BATCH_FILES):
        batches = _batches_of_files(batch_files, files_in, input_items)
        chances.append(find_odds(input_items, batches).value)
    return GateOdds(min(chances), max(chances))


def _count_files(folder: Folder) -> int:
    try:
        with os.scandir(folder.path) as entries:
            return sum(entry.is_file(follow_symlinks=False) for entry in entries)
    except OSError:  # it has gone since it was read
        return 0


def _batches_of_files(batch_files: int, files_in: Numbers, input_items: InputItems) -> Batches:
    """Cut after every so many files. Random names spread a directory's results evenly among its other files.

    So in a directory of 100 results and 300 containers, a batch of 60 files holds 15 results.
    """
    files_read = np.append(0, np.cumsum(files_in))
    results_read = np.append(0, np.cumsum(input_items.results_in))
    cuts_in_files = np.arange(batch_files, files_read[-1], batch_files)
    cuts_in_results = np.interp(cuts_in_files, files_read, results_read)
    return Batches.cut_at(np.rint(cuts_in_results), input_items.size)


def run_odds(arranger: Arranger) -> RunOdds:
    """How likely `allure run` is to be red, given that an adapter writes each result when its attempt stops."""
    stops = np.array([attempt.stop for attempt in arranger.run.store.attempts], float)
    if np.isnan(stops).any():
        return RunOdds("uncertain", None)
    chance = _chance_of_red(arranger, stops, LOOK_MS)
    if chance < _NEGLIGIBLE:
        return RunOdds("green", chance)
    if chance == 1 and _chance_of_red(arranger, stops, _SURELY_APART_MS) == 1:
        return RunOdds("red", chance)
    return RunOdds("uncertain", chance)


def _chance_of_red(arranger: Arranger, stops: Numbers, period: int) -> float:
    """Return the share of red replays if Allure looks every `period` ms, over evenly spread times of its first look."""
    input_items = arranger.input_items
    by_stop = np.argsort(stops, kind="stable")
    metrics_files = np.arange(input_items.size, len(input_items.items))
    order = np.append(by_stop, metrics_files)  # metrics are written last
    written = stops[by_stop]
    since_first = written - written[0]

    affordable = _MOST_RESULTS_REPLAYED // input_items.size
    moments = int(np.clip(affordable, _FEWEST_MOMENTS_TRIED, _MOMENTS_TRIED))
    first_looks = (np.arange(moments) + 0.5) * period / moments
    batchings = (_batches_of_looks(since_first, period, first_look) for first_look in first_looks)
    return float(np.mean(arranger.red_in_each(order, batchings)))


def _batches_of_looks(written: Numbers, period: int, first_look: float) -> Batches:
    """Cut wherever a look falls between two results."""
    look_that_finds = (written - first_look) // period
    cuts = np.flatnonzero(np.diff(look_that_finds)) + 1
    return Batches.cut_at(cuts, len(written))
