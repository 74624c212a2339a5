"""Which actions have something to act on. The footer offers only those, but every key still answers if pressed."""

from allure_tui.explorer.test_list import Heading
from allure_tui.ui.detail import DetailDocument, DetailPage
from allure_tui.ui.image_page import ImagePage
from allure_tui.ui.pages import Pages
from allure_tui.ui.preview import Preview
from allure_tui.ui.rerun import BisectPage
from allure_tui.ui.text_page import TextPage


def has_a_target(action: str, pages: Pages, preview: Preview) -> bool:
    session = pages.session
    view = session.view
    front = pages.front
    match action:
        case "open":
            return front.target is not None
        case "rerun":
            return pages.attempt is not None or (not pages.pages and isinstance(pages.tab.subject, Heading))
        case "rerun_again":
            return bool(session.reruns.attempts) and not session.reruns.is_running
        case "edit":
            return pages.telling_attempt is not None
        case "copy" if isinstance(front, BisectPage):
            return bool(front.bisection.command)
        case "copy":
            return isinstance(front, TextPage) or front.target is not None or pages.attempt is not None
        case "copy_path":
            return front.file is not None or pages.attempt is not None
        case "to_arrival":
            return pages.attempt is not None
        case "compare":
            test = session.test_of(attempt) if (attempt := pages.attempt) else None
            return test is not None and bool(test.retries or session.marked)
        case "other_attempt":
            return isinstance(front, DetailPage) and front.has_other_attempts
        case "screenshot":
            detail = next((page for page in reversed(pages.pages) if isinstance(page, DetailDocument)), preview)
            return detail.images > (1 if isinstance(front, ImagePage) else 0)
        case "workers":
            return bool(session.analyses.lanes and session.analyses.lanes.all)
        case "to_breach":
            return view.breach is not None or any(track.first_breach for track in view.tracks.values())
        case "to_flip":
            return view.run.store.flips_before(view.size) > 0
        case "filter" | "next_grouping" | "explain" | "copy_markdown" | "write_plan":
            return view.size > 0
    return True
