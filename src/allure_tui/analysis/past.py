"""What is known of a run beyond its own results: its past, and its tests' categories."""

from msgspec import Struct, structs

from allure_tui.history.past import Past
from allure_tui.history.since import Onsets, Since
from allure_tui.model import scan
from allure_tui.model.attempt import Attempt
from allure_tui.verdict.config.categorise import Categorised, Categoriser
from allure_tui.verdict.run import Run


class HistoryAndCategories(Struct):
    past: Past
    categories: Categorised
    onsets: Onsets | None

    def since(self, survivor: Attempt) -> Since | None:
        return self.onsets.of_test(survivor) if self.onsets else None


def history_and_categories_of(run: Run) -> HistoryAndCategories:
    """Read the earlier runs, and put the tests into categories. Raises InputError if a category's rule fails."""
    setup = run.setup
    past = setup.past.read()
    known = (past.record_of(attempt).entries for attempt in scan.all_attempts(run.store))
    if past.runs and not run.past and not any(known):  # --past has only this run, later ones, or other tests
        past = structs.replace(past, runs=[])
    categoriser = Categoriser(setup.config.categories, setup.script, setup.classifier.labels_with_defaults)
    categories = categoriser.categorise(run.store.survivors(), run.folders, past)
    return HistoryAndCategories(past, categories, run.onsets())
