"""Make the page of keys and the pictures from the product. Run `python -m docs.make`; it needs DejaVu Sans Mono."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont

from allure_tui.analysis.query import TERMS
from allure_tui.ui.base.pane import Pane
from allure_tui.ui.base.prompt import Prompt
from allure_tui.ui.detail import DetailPage
from allure_tui.ui.export import Exporter
from allure_tui.ui.gate import GatePane
from allure_tui.ui.help import SIGNS, meanings_of
from allure_tui.ui.image_page import ImagePage
from allure_tui.ui.pages import Pages
from allure_tui.ui.replay import ReplayKeys
from allure_tui.ui.rerun import RerunKeys
from allure_tui.ui.screen import MainScreen
from allure_tui.ui.test_list import TestsTab
from allure_tui.ui.text_page import TextPage
from allure_tui.ui.workers import WorkersPage
from docs.nightly import write_nights
from docs.shards import write_shards
from tests.support.java_suite import write_java_suite
from tests.support.terminal import Terminal

DOCS = Path(__file__).parent
KEY_GROUPS = {
    "Move": Pane.BINDINGS,
    "In the list of tests": TestsTab.BINDINGS,
    "Inspect": Pages.BINDINGS,
    "Act": [*RerunKeys.BINDINGS, *Exporter.BINDINGS],
    "General": MainScreen.BINDINGS,
    "In the replay": ReplayKeys.BINDINGS,
    "Among the workers": WorkersPage.BINDINGS,
    "In a detail, a text or an image": [*DetailPage.BINDINGS, *TextPage.BINDINGS, *ImagePage.BINDINGS],
    "In a prompt": Prompt.BINDINGS,
}
WITH_A_PALETTE = (TestsTab, Pages, RerunKeys, Exporter, GatePane, ReplayKeys, MainScreen)
WIDTH, HEIGHT = 12, 24
SCENES = [("[", 0, 700), *(("l", number, 350) for number in range(1, 21))]
"""The animation: each frame's key, the result that it leads to, and its milliseconds."""
PAUSES = {6: 2500, 17: 2500, 20: 4000}
PICTURES = {
    "breach": ((80, 24), "b", "result 6 of"),
    "retraction": ((80, 24), "bnn", "result 17 of"),
}
"""Each with the size of the terminal, the keys that lead to it, and what they bring on screen."""


def keys_page():
    def table(title, first, meanings):
        rows = (f"| `{key}` | {meaning} |" for key, meaning in meanings.items())
        return "\n".join([f"## {title}\n", f"| {first} | |", "|---|---|", *rows])

    rare = [title for widget in WITH_A_PALETTE for title in widget.PALETTE.values()]
    parts = [
        "# Keys and filters",
        "<!-- Made by `python -m docs.make`, from the bindings. -->",
        "In the explorer, `?` shows the keys, and `:` finds any action by a word of its name.",
        *(table(title, "Key", meanings_of(bindings)) for title, bindings in KEY_GROUPS.items()),
        "## In the palette alone",
        "\n".join(f"- {title}" for title in rare),
        table("Filter terms", "After `/`", TERMS),
        "A test must match every term, and case is ignored: `checkout is:retried -status:passed`.",
        table("Signs", "Sign", SIGNS),
    ]
    return "\n\n".join(parts) + "\n"


def of_the_demo(size, keys, shown):
    with Terminal("--demo", "--theme", "dark", size=size) as terminal:
        terminal.wait_for("demo-results")
        terminal.send("]")
        terminal.wait_for("best ✓")
        terminal.send(keys)
        terminal.wait_for(shown)
        terminal.drain(1)
    return terminal


def animate_the_demo(path):
    frames = []
    with Terminal("--demo", "--theme", "dark", size=(100, 28)) as terminal:
        terminal.wait_for("demo-results")
        terminal.send("]")
        terminal.wait_for("best ✓")
        for key, number, _ in SCENES:
            terminal.send(key)
            terminal.wait_for(f"result {number} of")
            terminal.drain(0.2)
            frames.append(picture(terminal).quantize(64, dither=Image.Dither.NONE))
    durations = [PAUSES.get(number, milliseconds) for _, number, milliseconds in SCENES]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=True)


def of_a_red_run():
    with TemporaryDirectory() as folder:
        write_nights(write_java_suite(Path(folder, "results")), Path(folder, "nightly"))
        options = ("--past=nightly/*", "--max-failures=0", "--theme=dark")
        with Terminal("results", *options, size=(134, 31), cwd=folder) as terminal:
            terminal.wait_for("since nightly")
            terminal.send("\rj")
            terminal.wait_for("replaced by a retry")
            terminal.drain(1)
    return terminal


def of_the_trends():
    with Terminal("--demo", "--theme", "dark", size=(100, 34)) as terminal:
        terminal.wait_for("demo-results")
        terminal.send("]W")
        terminal.wait_for("broke in")
        terminal.drain(1)
    return terminal


def of_the_workers():
    with TemporaryDirectory() as folder:
        write_shards(Path(folder))
        with Terminal("shard-1", "shard-2", "--theme=dark", size=(110, 24), cwd=folder) as terminal:
            terminal.wait_for("FAILED")
            terminal.send("w")
            terminal.wait_for("long pole")
            terminal.send("n")
            terminal.drain(1)
    return terminal


def picture(terminal):
    size = (terminal.screen.columns, terminal.screen.lines)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 20) for weight in ("", "-Bold")]
    cells = [(x, y, terminal.screen.buffer[y][x]) for y in range(size[1]) for x in range(size[0])]
    image = Image.new("RGB", ((size[0] + 2) * WIDTH, (size[1] + 1) * HEIGHT), f"#{cells[0][2].bg}")
    draw = ImageDraw.Draw(image)
    for x, y, cell in cells:
        left, top = (x + 1) * WIDTH, y * HEIGHT + HEIGHT // 2
        draw.rectangle((left, top, left + WIDTH, top + HEIGHT), f"#{cell.bg}")
        if cell.data.strip():
            draw.text((left, top), cell.data, f"#{cell.fg}", fonts[cell.bold])
    return image


if __name__ == "__main__":
    (DOCS / "reference" / "keys.md").write_text(keys_page())
    animate_the_demo(DOCS / "pictures" / "demo.gif")
    for name, scene in PICTURES.items():
        picture(of_the_demo(*scene)).save(DOCS / "pictures" / f"{name}.png", optimize=True)
    picture(of_the_trends()).save(DOCS / "pictures" / "trends.png", optimize=True)
    picture(of_the_workers()).save(DOCS / "pictures" / "workers.png", optimize=True)
    picture(of_a_red_run()).save(DOCS / "pictures" / "triage.png", optimize=True)
