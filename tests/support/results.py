"""Make results and configs, as files or straight into a run."""

import json
import uuid
from pathlib import Path

from allure_tui.formats.allure_json import decode
from allure_tui.history.lazy import LazyPast
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Chunk
from allure_tui.verdict.config.allurerc import parse_config
from allure_tui.verdict.config.classify import Classifier, Resolver
from allure_tui.verdict.config.setup import Options, Setup
from allure_tui.verdict.run import Run

EPOCH = 1_760_000_000_000


def result(name="test_a", status="passed", at=0, took=10, message=None, labels=None, parameters=None, **fields):
    """`at` is in seconds. A field given as None is left out."""
    if isinstance(parameters, dict):
        parameters = [{"name": key, "value": value} for key, value in parameters.items()]
    start = None if at is None else EPOCH + round(at * 1000)
    document = {
        "uuid": str(uuid.uuid4()),
        "name": name,
        "fullName": f"shop#{name}",
        "historyId": f"{name}{[p['value'] for p in parameters or [] if not p.get('excluded')]}",
        "status": status,
        "statusDetails": message and {"message": message},
        "start": start,
        "stop": start and start + took,
        "labels": [{"name": key, "value": value} for key, value in (labels or {}).items()],
        "parameters": parameters,
    }
    return {key: value for key, value in (document | fields).items() if value is not None}


def false_red():
    """test_pay fails at arrival 2, and its retry passes at arrival 4."""
    return [
        result("test_cart", at=1),
        result("test_pay", "failed", at=2, message="expected 200, got 503"),
        result("test_search", at=3),
        result("test_pay", at=4),
    ]


def write(*results, folder="results"):
    """Numbered on from those that are there, so that they are read in this order."""
    path = Path(folder)
    path.mkdir(parents=True, exist_ok=True)
    present = len(list(path.glob("*-result.json")))
    for number, document in enumerate(results, present + 1):
        (path / f"{number:05}-result.json").write_text(json.dumps(document))
    return path


def gate_of(*groups, **others):
    return {"qualityGate": {"rules": list(groups)}, **others}


def write_config(*groups, **others):
    Path("allurerc.json").write_text(json.dumps(gate_of(*groups, **others)))


def empty_run(*groups, **options):
    config = parse_config(gate_of(*groups))
    chosen = Options(**{"env_label": "browser"} | options)
    past = LazyPast(chosen.dialect, (), "", None)
    classifier = Classifier(config, Resolver([], None), None, None, chosen.env_label, past)
    return Run(Setup(chosen, config, classifier, config.rules, "config", past))


def add(run, results, directory="results"):
    """Each result's file is named by its uuid."""
    folder = Folder(directory, directory)
    attempts = []
    for document in results:
        (attempt,) = decode(json.dumps(document).encode(), run.setup.options.dialect.key).attempts
        attempt.file_name = document["uuid"]
        attempt.folder = folder
        attempts.append(attempt)
    run.setup.classifier.classify(attempts)
    run.add(Chunk(attempts, folders=[folder]))
    return run


def run_of(results, *groups, **options):
    """The label `browser` gives the environment."""
    return add(empty_run(*groups, **options), results)
