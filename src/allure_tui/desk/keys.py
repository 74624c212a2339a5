"""Every key, once. The footer, the help, the command palette and the manual are made from this table."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from allure_tui.desk import editing, inspecting, navigation, replaying, searching
from allure_tui.desk.desk import Desk
from allure_tui.explorer.query import TERMS
from allure_tui.panels.chooser import Choice
from allure_tui.panels.page import Page
from allure_tui.report.parts import heading
from allure_tui.text import Line, table

_SPELLINGS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}
SYMBOLS = {
    "✓ ✗ ! ○ ?": "passed, failed, broken, skipped, unknown",
    "✗✗✓": "a test's attempts, oldest first; the report shows the last",
    "⇄": "an arrival flipped the test's status",
    "⚑": "a finding points at the test",
    "(+1) (−1)": "how the last step or jump changed a count",
    "running": "Allure's total while it reads, which never retracts",
    "now": "a recount of what has arrived",
    "final": "the finished run",
}


class Binding(NamedTuple):
    keys: str
    action: Callable[[Desk], None]
    help: str
    hint: str = ""
    """For the footer: the key as it is shown there, and a word."""

    @property
    def spelled(self) -> list[str]:
        names = ([key] if len(key) == 1 else key.split("+") for key in self.keys.split())
        return [
            name[0] if len(name[0]) == 1 else "+".join(_SPELLINGS.get(n, n.title()) for n in name) for name in names
        ]


def _show_help(desk: Desk) -> None:
    def lines(width: int) -> Iterator[Line]:
        sections = {title: {" ".join(b.spelled): b.help for b in bindings} for title, bindings in SECTIONS.items()}
        for title, pairs in ({"On the screen": SYMBOLS} | sections | {"Filter terms": TERMS}).items():
            yield from heading(title)
            yield from table([[(f"{key:<14}", "accent"), (text, "text")] for key, text in pairs.items()], "<<", "  ")

    if desk.pages and desk.current.title() == [("Help", "strong")]:
        desk.close_pages(1)
    else:
        desk.open(Page("Help", lambda width: list(lines(width))[1:]))


def _show_palette(desk: Desk) -> None:
    listed = [binding for title, bindings in SECTIONS.items() if title != "Move" for binding in bindings]
    choices = [Choice(binding.help, binding.spelled[0], partial(binding.action, desk)) for binding in listed]
    desk.choose("Commands", choices + editing.theme_choices(desk, "Theme: "))


SECTIONS = {
    "Move": [
        Binding("down j", partial(navigation.move, by=1), "Down", "↑↓ move"),
        Binding("up k", partial(navigation.move, by=-1), "Up"),
        Binding("pagedown ctrl+d", partial(navigation.turn_page, by=1), "A page down", "PgDn page"),
        Binding("pageup ctrl+u", partial(navigation.turn_page, by=-1), "A page up"),
        Binding("home g", partial(navigation.to_end, by=-1), "To the top"),
        Binding("end G", partial(navigation.to_end, by=1), "To the bottom"),
        Binding("enter", navigation.follow, "Open an attempt, a step, an attachment or a rule", "Enter open"),
        Binding("escape", navigation.back, "Go back; clear the filter", "Esc back"),
        Binding("tab", partial(navigation.next_pane, by=1), "Next pane"),
        Binding("shift+tab", partial(navigation.next_pane, by=-1), "Previous pane"),
    ],
    "Panes": [
        Binding("1", partial(navigation.show_tab, number=0), "Show the tests"),
        Binding("2", partial(navigation.show_tab, number=1), "Show the flips"),
        Binding("3", partial(navigation.show_tab, number=2), "Show the findings"),
        Binding("t", navigation.next_in_slot, "Show the timeline, the output or the attempts", "t timeline"),
        Binding("z", navigation.zoom, "Maximise the pane, or restore it", "z maximise"),
    ],
    "Replay": [
        Binding("space", replaying.play_or_pause, "Play or pause", "Space play"),
        Binding("right l", partial(replaying.step, by=1), "Step forward; in a detail, the next attempt", "←→ step"),
        Binding("left h", partial(replaying.step, by=-1), "Step back; in a detail, the attempt before"),
        Binding("L shift+right", partial(replaying.leap, by=1), "Leap forward"),
        Binding("H shift+left", partial(replaying.leap, by=-1), "Leap back"),
        Binding("[", partial(replaying.to_edge, by=-1), "Jump to the start"),
        Binding("]", partial(replaying.to_edge, by=1), "Jump to the live end", "] end"),
        Binding("b", replaying.to_breach, "Jump to the first breach", "b breach"),
        Binding(
            "n", partial(replaying.next_flip, by=1), "Jump to the next flip; in a text, the next match", "n next flip"
        ),
        Binding("N", partial(replaying.next_flip, by=-1), "Jump to the previous flip or match"),
        Binding("a", replaying.to_arrival, "Jump to the selected attempt's arrival", "a arrival"),
        Binding("r", replaying.restart, "Restart the replay"),
        Binding("+ =", partial(replaying.change_speed, by=1), "Play faster", "+- speed"),
        Binding("-", partial(replaying.change_speed, by=-1), "Play slower"),
        Binding("o", partial(replaying.next_order, by=1), "Next order", "o order"),
        Binding("O", partial(replaying.next_order, by=-1), "Previous order"),
        Binding("B", replaying.next_batch, "Next batch size", "B batch"),
        Binding("d", replaying.next_dialect, "Next dialect"),
    ],
    "Find": [
        Binding("/", searching.start_filter, "Filter the tests; in a text, search", "/ filter"),
        Binding("f", partial(searching.toggle_term, term="is:failing"), "Only failures"),
        Binding("R", partial(searching.toggle_term, term="is:retried"), "Only retried tests"),
        Binding("F", partial(searching.toggle_term, term="is:flipped"), "Only flipped tests"),
        Binding("s", searching.next_sort, "Sort by status, name, duration, attempts or arrival"),
        Binding("v", searching.next_grouping, "Group by suite, environment or failure message"),
    ],
    "Inspect": [
        Binding("x", inspecting.explain, "Explain the gate: culprits, odds and the fix", "x explain"),
        Binding("w", inspecting.why, "Why this group? The test's key and survivor", "w why"),
        Binding("c", inspecting.compare, "Compare two attempts, or with the marked result", "c compare"),
        Binding("m", inspecting.mark, "Mark a result, to compare it with any other"),
        Binding("i", inspecting.run_info, "Show the run's environment, executor and errors"),
        Binding("y", inspecting.copy_name, "Copy the name", "y copy name"),
        Binding("p", inspecting.copy_path, "Copy the path of the result file", "p path"),
        Binding("Y", inspecting.copy_trace, "Copy the message and trace", "Y trace"),
    ],
    "Try another gate": [
        Binding("e", editing.edit_limit, "Edit the selected rule's limit", "e edit limit"),
        Binding("E", editing.toggle_fast, "Turn the rule's fast-fail on or off", "E fast-fail"),
        Binding("A", editing.add_rule, "Add a rule", "A add"),
        Binding("D", editing.remove_rule, "Remove the rule", "D remove"),
        Binding("U", editing.restore_rules, "Undo all changes to the gate"),
        Binding("C", editing.run_config, "Run the JavaScript or TypeScript config that was found"),
    ],
    "General": [
        Binding("T", editing.choose_theme, "Choose a theme"),
        Binding(": ctrl+p", _show_palette, "Open the command palette"),
        Binding("? f1", _show_help, "Help", "? help"),
        Binding("q ctrl+c", navigation.leave, "Quit", "q quit"),
    ],
}
BINDINGS = {key: binding for bindings in SECTIONS.values() for binding in bindings for key in binding.keys.split()}


def hint_for(hint: str) -> Line:
    key, _, own_word = hint.partition("=")
    shown, _, word = BINDINGS[key].hint.partition(" ")
    return [(shown, "accent"), (f" {own_word or word}  ", "dim")]
