"""Among many folders and archives, tell a shard that gave nothing from a folder of logs."""

import re
from pathlib import PurePath


def likely_shards(places: list[str], giving: list[str]) -> list[str]:
    """Return the topmost places that gave no results, though they are named like one that did, numbers aside."""
    giving_paths = [PurePath(path) for path in giving]
    giving_names = {path.name for path in giving_paths}
    leading_to_results = set(giving_paths)
    for path in giving_paths:
        leading_to_results.update(path.parents)
    shapes = set(map(_shape, leading_to_results))
    likely = {}
    for place in places:
        path = PurePath(place)
        looks_alike = path.name in giving_names or _shape(path) in shapes
        if looks_alike and path not in leading_to_results:
            likely[path] = place
    return [place for path, place in likely.items() if likely.keys().isdisjoint(path.parents)]


def _shape(path: PurePath) -> str:
    return re.sub(r"\d+", "0", str(path))
