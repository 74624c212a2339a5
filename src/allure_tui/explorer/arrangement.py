"""The run in the order, batch size and dialect that the user has chosen."""

from copy import copy
from typing import NamedTuple

from allure_tui.explorer.job import Background, Job, Work
from allure_tui.explorer.view import View
from allure_tui.replay.columns import Columns
from allure_tui.replay.orders import Order
from allure_tui.replay.report_orders import arranger_of
from allure_tui.retries.dialects import Dialect
from allure_tui.run.run import Run


class Choice(NamedTuple):
    order: Order
    batch: int
    dialect: Dialect

    def rearranges(self, run: Run) -> bool:
        """Whether it asks for other than the run as it was read."""
        return self.order != Order() or self.dialect is not run.store.dialect


class Arrangement:
    """Rearranging takes long, so it is done in a thread, and the run is shown as it was read meanwhile."""

    def __init__(self, background: Background) -> None:
        self._job: Job[View] = Job(background, takes_turns=False)
        self._columns = Columns()

    @property
    def busy(self) -> bool:
        return self._job.busy

    def view(self, run: Run, batch: int, finished: bool, loading: bool) -> View:
        """Results that came since the run was rearranged follow the others."""
        if arranged := self._job.result:
            return View(run.extend(arranged.run), arranged.columns, batch, finished, loading)
        return View(copy(run), self._columns, batch, finished, loading)

    def follow(self, run: Run, choice: Choice, loading: bool) -> bool:
        """See to it that the chosen arrangement gets made. Returns whether `view` now gives another one."""
        if loading or not choice.rearranges(run) or not len(run.store):
            had_one = self._job.result is not None
            self._job.drop()
            return had_one
        depends_on_the_gate = choice.order.name in ("worst", "best")
        gate = (choice.batch, *run.rules) if depends_on_the_gate else None
        question = (run.store.lineage, choice.order, choice.dialect, gate)
        return self._job.want(question, True, lambda: _arranging(run.snapshot(), choice))


def _arranging(run: Run, choice: Choice) -> Work[View]:
    def arrange() -> View:
        arranger = arranger_of(run.regrouped(choice.dialect), Columns(), choice.batch)
        return View(arranger.arranged(choice.order), Columns(), choice.batch)

    return arrange
