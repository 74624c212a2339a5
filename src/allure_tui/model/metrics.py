"""The performance samples of one file."""

from msgspec import Struct

from allure_tui.model.attempt import Folder


class MetricsFile(Struct, eq=False):
    folder: Folder
    file_name: str
    values: dict[str, list[float]]
    """The samples of each metric."""
    better: dict[str, str]
    """Which way each metric improves."""

    @property
    def file(self) -> str:
        return self.folder.show(self.file_name)
