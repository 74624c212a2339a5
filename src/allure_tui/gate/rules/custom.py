"""A rule from the config's `use`. It is listed, and never evaluated."""

from allure_tui.gate.rules.base import JudgedRun, Rule, Safety


class CustomRule(Rule, frozen=True):
    evaluated = False

    custom_key: str = ""

    @property
    def name(self) -> str:
        return f"{self.group_id}/{self.custom_key}" if self.group_id else self.custom_key

    @property
    def label(self) -> str:
        return self.custom_key

    def safety(self, run: JudgedRun) -> Safety:
        return Safety(False, "its code is not evaluated, so nothing is known of it")

    def show_limit(self) -> str:
        return "custom"
