"""Move a session on, a few milliseconds at a time, so that a key never waits long."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from allure_tui.explorer.session import Session

_SLICE_SECONDS = 0.005
_CHECK_AGAIN_SECONDS = 0.05
_SHARE_WHILE_LOADING = 0.06
_SHARE_WHILE_LIVE = 0.25
"""The most of the time that taking stock of new results may use. A key that comes meanwhile must wait."""


class Throttle:
    """Keeps a recurring task to a rate, and to a share of the time."""

    def __init__(self, least_pause: float) -> None:
        self._least_pause = least_pause
        self._ready_at = 0.0

    @property
    def ready(self) -> bool:
        return time.monotonic() >= self._ready_at

    @contextmanager
    def running(self, share: float = 1) -> Iterator[None]:
        began = time.thread_time()
        yield
        took = time.thread_time() - began
        self._ready_at = time.monotonic() + max(self._least_pause, took / share)


class Progress(NamedTuple):
    changed: bool
    """Whether anything that is shown may have changed."""
    next_in: float | None
    """The seconds until there is more to do, or None to wait until the session's background wakes us."""


class Scheduler:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._stock_taking = Throttle(0.2)
        self._output = Throttle(0.1)
        self._output_version = 0
        self._finished_jobs = 0
        self._was_live = False

    def work(self) -> Progress:
        """Do a little of everything that is due. Raises InputError."""
        session = self._session
        was_loading = session.intake.loading
        more_news = session.intake.take_news(time.monotonic() + _SLICE_SECONDS)
        just_loaded = was_loading and not session.intake.loading

        changed = self._take_stock(at_once=session.follow_arrangement() or just_loaded)
        changed |= session.follow_analyses()
        changed |= self._notice_finished_jobs()
        changed |= self._show_output()
        changed |= self._finish_the_list()
        changed |= self._notice_the_quiet()
        position = session.position
        next_frame = session.playhead.tick()
        if session.position != position:
            session.show_position()
            changed = True

        if more_news or session.tests.busy:
            return Progress(changed, 0)
        if not session.idle or self._has_output:
            return Progress(changed, _CHECK_AGAIN_SECONDS)
        return Progress(changed, next_frame or session.intake.live_for or None)

    def _take_stock(self, at_once: bool) -> bool:
        session = self._session
        if not (at_once or (session.is_stale and self._stock_taking.ready)):
            return False
        session.background.right_of_way.claim()
        with self._stock_taking.running(_SHARE_WHILE_LOADING if session.intake.loading else _SHARE_WHILE_LIVE):
            session.take_stock()
            session.view.prepare()
        return True

    def _notice_finished_jobs(self) -> bool:
        """A page may have a job of its own, which it collects when it is drawn."""
        before = self._finished_jobs
        self._finished_jobs = self._session.background.finished_jobs
        return self._finished_jobs != before

    def _notice_the_quiet(self) -> bool:
        before = self._was_live
        self._was_live = self._session.intake.is_live
        return self._was_live != before

    @property
    def _has_output(self) -> bool:
        output = self._session.output
        return output is not None and output.version != self._output_version

    def _show_output(self) -> bool:
        output = self._session.output
        if not (output and self._has_output and self._output.ready):
            return False
        with self._output.running():
            self._output_version = output.version
        return True

    def _finish_the_list(self) -> bool:
        tests = self._session.tests
        if not tests.busy:
            return False
        tests.work(time.monotonic() + _SLICE_SECONDS)
        return not tests.busy
