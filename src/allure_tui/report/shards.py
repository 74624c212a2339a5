"""The build, and a row for each shard or leg, as text, Markdown and JSON."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any

from allure_tui.analysis.shards import Shard
from allure_tui.formats.run_info import read_build
from allure_tui.model.attempt import STATUSES
from allure_tui.model.chunk import Build
from allure_tui.model.text import Line, duration, shorten_in_the_middle, table
from allure_tui.report.markup import address, code, table_row
from allure_tui.report.parts import MOST_LISTED, address_span, and_more, heading, short_counts

_LONGEST_NAME = 40


def build_lines(build: Build) -> Iterator[Line]:
    if build.name or build.url:
        yield [(f"{build.name}  " if build.name else "", "text"), address_span(build.url)]


def build_markdown(build: Build) -> list[str]:
    parts = [build.name and code(build.name), build.url and address(build.url)]
    return ["", f"Build: {' '.join(filter(None, parts))}"] if any(parts) else []


def shard_lines(shards: Sequence[Shard]) -> Iterator[Line]:
    if not shards:
        return
    shown = _the_most_telling(shards, MOST_LISTED)
    rows = [
        [
            (shorten_in_the_middle(shard.name, _LONGEST_NAME), "text"),
            *short_counts(shard.counts, shard.flaky),
            ("no results", "warning") if shard.is_empty else (duration(shard.time), "dim"),
            address_span(link),
        ]
        for shard, link in zip(shown, _links_of(shown), strict=True)
    ]
    yield from heading("Shards and legs")
    yield from table(rows, "<<<<<><", indent="  ")
    yield from and_more(len(shards), len(shown))


def shards_markdown(shards: Sequence[Shard], most: int) -> list[str]:
    if not shards:
        return []
    shown = _the_most_telling(shards, most)
    header = ["Shard or leg", "Passed", "Failing", "Flaky", "Skipped", "Time"]
    lines = [table_row(header), table_row(["---", *["---:"] * 5])]
    for shard, link in zip(shown, _links_of(shown), strict=True):
        name = f"{code(shard.name)} {address(link)}" if link else code(shard.name)
        counts = (shard.counts["passed"], shard.failing, shard.flaky, shard.counts["skipped"])
        time = "no results" if shard.is_empty else duration(shard.time)
        lines.append(table_row([name, *(f"{count:,}" for count in counts), time]))
    return lines


def shard_document(shard: Shard) -> dict[str, Any]:
    counts = {status: shard.counts[status] for status in STATUSES}
    return {"name": shard.name, "counts": counts, "flaky": shard.flaky, "time": shard.time}


def _the_most_telling(shards: Sequence[Shard], most: int) -> Sequence[Shard]:
    """Of too many, take those that gave nothing, and those with the most failures."""
    if len(shards) <= most:
        return shards
    return nlargest(most, shards, key=lambda shard: (shard.is_empty, shard.failing))


def _links_of(shards: Sequence[Shard]) -> list[str]:
    """Return each one's link, if they are of different jobs."""
    links = ["" if shard.is_empty else read_build([shard.folder]).url for shard in shards]
    return links if len(set(links) - {""}) > 1 else [""] * len(links)
