"""The main screen: the panes, with every group of keys."""

from allure_tui.ui.actions.editing import EditingKeys
from allure_tui.ui.actions.filtering import FilteringKeys
from allure_tui.ui.actions.general import GeneralKeys
from allure_tui.ui.actions.handing_on import HandingOnKeys
from allure_tui.ui.actions.inspecting import InspectingKeys
from allure_tui.ui.actions.navigating import NavigatingKeys
from allure_tui.ui.actions.replaying import ReplayingKeys

_NEED_NO_ROW = {"q", "ctrl+c", "ctrl+z", "escape", "question_mark", "f1", "slash", "1", "2", "3", "t", "z", "tab"}


class MainScreen(NavigatingKeys, ReplayingKeys, FilteringKeys, InspectingKeys, HandingOnKeys, EditingKeys, GeneralKeys):
    """The help lists the groups in this order."""

    def is_too_early_for(self, key: str) -> bool:
        """Whether the key should wait, so that it acts on the rows that the user expects."""
        if self.prompt.is_open and key not in ("down", "pagedown", "pageup"):
            return False
        if key in _NEED_NO_ROW:
            return False
        return not self.stack.pages and self.session.list_is_settling
