"""What is known of a run beyond its own results: its past, and its tests' categories."""

from msgspec import Struct, structs

from allure_tui.background import paced
from allure_tui.config.categorise import Categorised, Categoriser
from allure_tui.history.past import Past
from allure_tui.run.run import Run


class Hindsight(Struct):
    past: Past
    categories: Categorised


def hindsight_of(run: Run) -> Hindsight:
    """Reads the past. Raises InputError if a category's rule fails."""
    setup = run.setup
    past = setup.past.read()
    known = (past.record_of(attempt).entries for attempt in paced(run.store.attempts))
    if past.runs and not run.past and not any(known):  # --past has only this run, later ones, or other tests
        past = structs.replace(past, runs=[])
    categoriser = Categoriser(setup.config.categories, setup.script, setup.classifier.labels_with_defaults)
    return Hindsight(past, categoriser.categorise(run.store.survivors(), run.folders, past))
