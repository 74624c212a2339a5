"""What goes wrong outside tests."""

from msgspec import Struct


class OutsideTestError(Struct, array_like=True):
    """A fixture that failed, or a global error."""

    message: str
    time: float | None
    fixture: str | None = None
    """Its name. None for a global error."""
    scope: str = ""
    """The name of the fixture's container."""
    children: list[str] = []
    """The uuids of the results, or of other containers, that the fixture ran for."""
    secrets: list[str] = []
    """The masked values of the fixture's own steps."""
