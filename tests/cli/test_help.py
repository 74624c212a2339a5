import shutil
import sys
from pathlib import Path

import pytest

from tests.support.commands import call
from tests.support.results import result, write
from tests.support.terminal import Terminal


@pytest.mark.parametrize(
    ("command", "shown", "hidden"),
    [("gate", "--max-failures", "--known-issues=x"), ("summary", "--testplan", "--max-failures=0")],
)
def test_help_shows_what_matters_to_the_command_and_the_rest_still_works(command, shown, hidden):
    write(result())
    text = call(f"{command} --help").out
    assert "Output:" in text
    assert (shown in text, hidden.partition("=")[0] in text) == (True, False)
    assert call(f"{command} results --success-rate 1 {hidden}").code == 0


@pytest.mark.skipif(not shutil.which("zsh"), reason="it needs zsh")
@pytest.mark.parametrize(
    ("typed", "completed"), [("--dialect=allure2-", "--dialect=allure2-legacy"), ("--config=ga", "--config=gate.json")]
)
def test_zsh_keeps_the_option_before_an_equals_sign(typed, completed):
    Path("gate.json").touch()
    Path(".zshrc").write_text(
        f"path=({Path(sys.executable).parent} $path)\nautoload -Uz compinit && compinit -u\n"
        'eval "$(_ALLURE_TUI_COMPLETE=zsh_source allure-tui)"\nPS1="ready "\n'
    )
    with Terminal(command=["zsh"], env={"ZDOTDIR": str(Path.cwd())}) as terminal:
        terminal.wait_for("ready ")
        terminal.send(f"allure-tui gate {typed}\t")
        terminal.wait_for(f"allure-tui gate {completed}")
