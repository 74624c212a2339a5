"""Make Click's options from the fields of a request, and show them in groups in each command's help."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args, get_origin, get_type_hints

import click

from allure_tui.cli.request import Request
from allure_tui.model.dialects import DIALECTS
from allure_tui.replay.orders import ORDERS
from allure_tui.verdict.config.setup import Options
from allure_tui.verdict.findings.codes import CODES
from allure_tui.verdict.rules import FLAGS
from allure_tui.verdict.rules.base import Flag

_FIELDS = {name: get_args(hint) for name, hint in get_type_hints(Request, include_extras=True).items()}
_DECLARED: dict[str, tuple[Any, Flag]] = {
    **{key: (str, flag) for key, flag in FLAGS.items()},
    **{name: (parts[0], parts[-1]) for name, parts in _FIELDS.items() if parts and isinstance(parts[-1], Flag)},
}
"""Each option's type and flag, by the option's name."""
_OF_EVERY_COMMAND = (
    *(name for name in _DECLARED if name in FLAGS or name in Options.__struct_fields__),
    *("demo", "cwd", "allow_unreadable", "allow_empty", "known_issues", "ascii_only"),
)
_PATH = click.Path(readable=False)
_TYPES: dict[str, Any] = {
    "FILE": _PATH,
    "DIR": _PATH,
    "PATTERN": _PATH,
    "N": click.IntRange(1),
    "SECONDS": click.IntRange(1),
    "github": click.Choice(["github"]),
}
"""Click's type for each metavar."""


def _themes() -> Iterable[str]:
    from allure_tui.explorer.themes import theme_files

    return theme_files()


_COMPLETIONS: dict[str, Callable[[], Iterable[str]]] = {
    "order": lambda: ORDERS,
    "allowed": lambda: CODES,
    "theme": _themes,
}


class Command(click.Command):
    """A command whose help shows the options in `groups`, by heading.

    It also accepts the `hidden` options and those that every command has, but does not show them.
    """

    def __init__(
        self,
        *args: Any,
        groups: Mapping[str, Iterable[str]],
        hidden: Iterable[str] = (),
        takes_a_test: bool = False,
        **kwargs: Any,
    ):
        super().__init__(*args, **kwargs)
        self._groups = {heading: list(map(_option, names)) for heading, names in groups.items()}
        shown = [option for options in self._groups.values() for option in options]
        others = {*_OF_EVERY_COMMAND, *hidden} - {option.name for option in shown}
        self.params = [click.Argument(["results"], nargs=-1, type=_PATH), *shown, *map(_option, sorted(others))]
        if takes_a_test:
            self.params.insert(0, click.Argument(["test"]))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in self._groups.items():
            with formatter.section(heading):
                formatter.write_dl(list(filter(None, (option.get_help_record(ctx) for option in options))))


def _option(name: str) -> click.Option:
    kind, flag = _DECLARED[name]
    names = [*flag.name.split(), name]
    if kind is bool:
        return click.Option(names, is_flag=True, default=False, help=flag.help)

    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
        return [choice for choice in _COMPLETIONS[name]() if choice.startswith(typed)]

    return click.Option(
        names,
        type=_type_of(name, flag),
        metavar=flag.metavar,
        multiple=get_origin(kind) in (tuple, frozenset),
        shell_complete=complete if name in _COMPLETIONS else None,
        help=flag.help,
    )


def _type_of(name: str, flag: Flag) -> Any:
    if name == "dialect":
        return click.Choice(list(DIALECTS))
    if name == "batch":
        return click.IntRange(1, 10**9)
    return None if name in FLAGS else _TYPES.get(flag.metavar)  # a rule reads its own limit
