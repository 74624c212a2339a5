"""The CI build that made a run."""

from msgspec import Struct


class Build(Struct, eq=False):
    name: str = ""
    url: str = ""
    settings: dict[str, dict[str, str]] = {}
    """Names and values, by the name of their file. A value may be a secret: print it through `shown_setting`."""
    unreadable: list[str] = []
    """The files of settings that could not be read."""
