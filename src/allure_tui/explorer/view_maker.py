"""Make views, each of which builds on what was worked out for the one before."""

from copy import copy
from threading import Lock

from allure_tui.explorer.live_run import LiveRun
from allure_tui.explorer.view import View, ViewOptions
from allure_tui.gate.settle import Settlement
from allure_tui.replay.columns import Columns
from allure_tui.replay.report_orders import arranger_of
from allure_tui.run.run import Run


class ViewMaker:
    def __init__(self) -> None:
        self._lock = Lock()
        self._columns = Columns()
        self._settlement: Settlement | None = None
        self._arranged: Run | None = None
        self._arranged_for: object = None

    def make(self, live: LiveRun, options: ViewOptions) -> View:
        """Slow for a large run. Any thread may ask."""
        with self._lock:
            run = judged_by(options, live.run)
            if options.rearranges(run) and len(run.store) and not live.loading:
                run = self._rearranged(run, options)
            settlement = self._settlement or Settlement(run)
            if run.max_attempts or live.tests:
                settlement = self._settlement = settlement.follow(run)
            view = View(live, options, run, self._columns, settlement)
            view.prepare()
            return view

    def _rearranged(self, run: Run, options: ViewOptions) -> Run:
        """Results that come after the run was rearranged follow the others."""
        depends_on_the_gate = options.order.name in ("worst", "best")
        arranged_for = (run.store.lineage, options if depends_on_the_gate else (options.order, options.dialect))
        if self._arranged is None or arranged_for != self._arranged_for:
            arranger = arranger_of(run.regrouped(options.dialect), Columns(), options.batch)
            self._arranged = arranger.arranged(options.order)
            self._arranged_for = arranged_for
        return run.extend(self._arranged).snapshot()


def judged_by(options: ViewOptions, run: Run) -> Run:
    """Return the run with the user's edits to its rules."""
    if options.rules is None:
        return run
    edited = copy(run)
    edited.judge_by(options.rules)
    return edited
