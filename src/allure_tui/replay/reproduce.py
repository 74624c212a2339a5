"""Write a small run on which the real `allure quality-gate` is falsely red every time.

The rule that trips supplies the results. Their names have those that trip the gate read first, and those that
repair it last. Between them lie containers, which take long enough to end a batch.
"""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from allure_tui.formats.files import reason_of
from allure_tui.model.errors import InputError
from allure_tui.replay.advice import unsafe_fast_rules
from allure_tui.replay.columns import Columns
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.orders import Order
from allure_tui.replay.replay import Replay
from allure_tui.verdict.rules import Rule, peers_of
from allure_tui.verdict.rules.limits import Example, FalseRedCause, JsonObject

_FILLER_FILES = 400
_FIXTURES_IN_EACH = 150
"""The filler takes about ten batches to read, so that even a much quicker machine ends a batch inside it."""


def check_destination(folder: Path) -> None:
    """Raise InputError unless the folder is new or empty."""
    if not folder.exists():
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise InputError(f"--reproduce needs a new or empty folder, and {folder} is neither.")


def reproduction_of(explanation: Explanation) -> Example | None:
    """Return an example with the same cause as this run's false red, or None if the run can have no false red."""
    if not (explanation.final_passed and explanation.can_disagree) or explanation.is_misread:
        return None
    rule = _tripped_rule(explanation)
    if not rule:
        return None
    suspects = explanation.suspects([rule])
    survivor = explanation.test_of(suspects[0]).survivor if suspects else None
    shares_its_total = len(peers_of(rule, explanation.run.rules)) > 1
    return rule.false_red(FalseRedCause(survivor, shares_its_total))


def _tripped_rule(explanation: Explanation) -> Rule | None:
    """Return the rule that stops the replay, or else one that stops it in another order."""
    if explanation.replay.breach:
        return explanation.replay.breach.rule
    at_worst = Replay(explanation.arranger.arranged(Order("worst")), Columns(), batch=1)
    if at_worst.breach:
        return at_worst.breach.rule
    if explanation.risky_rules:
        return explanation.risky_rules[0]
    if explanation.decided_by_a_tie:
        return None
    return next((rule for rule in unsafe_fast_rules(explanation.run) if rule.evaluated), None)


def write(example: Example, folder: Path) -> None:
    """Write an allurerc.json and allure-results into the folder, which is new or empty. Raises InputError."""
    try:
        _write_example(example, folder)
    except OSError as error:
        shutil.rmtree(folder / "allure-results", ignore_errors=True)
        with suppress(OSError):
            (folder / "allurerc.json").unlink()
        raise InputError(f"{folder} cannot be written: {reason_of(error)}.") from None


def _write_example(example: Example, folder: Path) -> None:
    results = folder / "allure-results"
    results.mkdir(parents=True)
    config: JsonObject = {"qualityGate": {"rules": example.groups}}
    if example.environment:
        config["environment"] = example.environment
    _write_json(folder / "allurerc.json", config)

    _write_results(results, "1-first", example.first)
    _write_filler(results, "2-filler")
    _write_results(results, "3-last", example.last)
    if example.metrics:
        _write_json(results / "3-last-perf.json", example.metrics)


def _write_results(folder: Path, prefix: str, documents: list[JsonObject]) -> None:
    for number, document in enumerate(documents):
        name = f"{prefix}-{number:03}"
        _write_json(folder / f"{name}-result.json", {"uuid": name} | document)


def _write_filler(folder: Path, prefix: str) -> None:
    container = {"children": ["filler"], "befores": [{}] * _FIXTURES_IN_EACH}
    text = json.dumps(container, separators=(",", ":"))
    for number in range(_FILLER_FILES):
        (folder / f"{prefix}-{number:03}-container.json").write_text(text)


def _write_json(path: Path, document: object) -> None:
    path.write_text(json.dumps(document, indent=2) + "\n")
