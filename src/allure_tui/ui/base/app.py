"""What every widget may ask of the application."""

from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import Theme
from allure_tui.ui.base.graphics import Graphics
from allure_tui.ui.base.private import Driver, QuietlyCrashingApp
from allure_tui.ui.base.state import State
from allure_tui.ui.base.theme import RoleStyles, textual_theme


class BaseApp(QuietlyCrashingApp[None]):
    def __init__(self, session: Session, theme: Theme, ascii_only: bool) -> None:
        super().__init__(Driver, ansi_color=True)
        self.session = session
        self.state = State()
        self.graphics = Graphics()
        self.can_draw_images = not ascii_only and not self.no_color
        self.use_theme(theme)

    def use_theme(self, theme: Theme) -> None:
        self.role_styles = RoleStyles(theme, coloured=not self.no_color)
        converted = textual_theme(theme)
        self.register_theme(converted)
        self.theme = converted.name

    def publish(self) -> None:
        """Let the widgets see how the session stands now."""
        self.state.publish(self.session, self.role_styles)
