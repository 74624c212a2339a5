"""One result file, small enough to keep a million of."""

import os
from typing import Literal, get_args

from msgspec import Struct, msgpack

from allure_tui.errors import Unreadable
from allure_tui.model.fields import Labels, Parameter, labels_of, parameters_of, suite_of

Status = Literal["passed", "failed", "broken", "skipped", "unknown"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILING = frozenset({"failed", "broken"})
MESSAGE_KEPT = 2048
"""Characters of a message that stay in memory. The rest is read from disk when it is needed."""


class Folder(Struct, frozen=True):
    path: str
    shown: str
    """As reached from the arguments. It differs from `path` inside an archive."""

    def show(self, name: str) -> str:
        return os.path.join(self.shown, name)

    def locate(self, name: str) -> str:
        return os.path.join(self.path, name)

    def confine(self, name: str) -> str:
        """The real path of a file whose contents will be shown. Raises Unreadable if it lies elsewhere."""
        root = os.path.join(os.path.realpath(self.path), "")
        try:
            path = os.path.realpath(self.locate(name))
        except ValueError:
            raise Unreadable("its name is not a valid path") from None
        if not path.startswith(root):
            raise Unreadable("it lies outside the results directory")
        return path


class Environment(Struct, frozen=True):
    id: str
    name: str


DEFAULT_ENVIRONMENT = Environment("default", "default")


class Identity(Struct, array_like=True, gc=False):
    """A result's names. An empty one is absent."""

    uuid: str
    name: str
    full_name: str
    test_case_id: str
    history_id: str


class _IdentityStart(Struct, array_like=True, gc=False):
    uuid: str


_unpack_identity = msgpack.Decoder(Identity).decode
_unpack_start = msgpack.Decoder(_IdentityStart).decode


class Attempt(Struct, array_like=True, gc=False, eq=False):
    status: Status
    start: int | float | None
    """The result's `start`; its `stop` stands in when `has_start` is false."""
    has_start: bool
    duration: int | float
    message: str
    flag: Literal["", "muted", "accepted"]
    """The resolution that the result's own `statusDetails` ask for."""
    key: bytes | None
    """Equal for attempts at one test in one environment."""
    packed_identity: bytes
    """Five strings cost half as much as one block of bytes."""
    raw_labels: bytes
    raw_parameters: bytes

    # Set by the reader.
    file_name: str = ""
    folder: Folder = Folder("", "")

    # Set from the config.
    environment: Environment = DEFAULT_ENVIRONMENT
    resolution: Literal["muted", "accepted", "issue"] | None = None
    hidden_from: int = 0
    """Bits for the rule groups that do not see this attempt."""

    @property
    def identity(self) -> Identity:
        return _unpack_identity(self.packed_identity)

    def uuid(self) -> str:
        """Without the cost of the other names."""
        return _unpack_start(self.packed_identity).uuid

    @property
    def name(self) -> str:
        identity = self.identity
        return identity.name or identity.full_name or "(no name)"

    @property
    def title(self) -> str:
        """The name behind its suite, which tells equal names apart."""
        suite = suite_of(self.raw_labels)
        return f"{suite} › {self.name}" if suite else self.name

    @property
    def file(self) -> str:
        return self.folder.show(self.file_name)

    @property
    def stop(self) -> float | None:
        return None if self.start is None else self.start + self.duration

    @property
    def failing(self) -> bool:
        return self.status in FAILING

    @property
    def labels(self) -> Labels:
        return labels_of(self.raw_labels)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return parameters_of(self.raw_parameters)

    def label(self, name: str) -> str:
        return next((value or "" for label, value in self.labels if label == name), "")
