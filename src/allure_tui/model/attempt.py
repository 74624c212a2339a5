"""One attempt at a test, small enough to keep a million of, and the key by which attempts are grouped.

A key's first bytes identify the test as Allure knows it. Where we tell apart tests that Allure merges, the *instance*
within a report follows, and then the *leg* of a matrix.
"""

import re
from hashlib import blake2b
from os.path import join
from typing import Literal, NamedTuple, get_args

from msgspec import Struct, msgpack

from allure_tui.model.clues import Clues
from allure_tui.model.fields import Labels, Link, Parameter, class_in, labels_of, links_of, parameters_of, suite_of
from allure_tui.model.secrets import masked, masked_values
from allure_tui.model.text import shorten_in_the_middle
from allure_tui.model.text.masking import SECRETS, is_short
from allure_tui.model.text.names import Title

KEY_BYTES = 15
"""One more byte would make each key take a third more memory."""
_INSTANCE = b"i"
_INSTANCE_BYTES = 8

Status = Literal["passed", "failed", "broken", "skipped", "unknown"]
STATUSES: tuple[Status, ...] = get_args(Status)
Flag = Literal["", "muted", "accepted"]
FAILING = frozenset({"failed", "broken"})
MESSAGE_KEPT = 2048
"""Characters of a message that stay in memory. The rest is read from disk when it is needed."""
ALREADY_HASHED = "md5 of the test case: "
"""Stands before a `test_case_id` of which a dump has kept only the hash."""
_LONGEST_VARIANT = 60
MERGED_SUITE = "allure-tui"
"""The name of the suite in our own JUnit report."""
_OF_A_WHOLE_RUN = (MERGED_SUITE, "pytest", "rspec", "JUnit Jupiter", "JUnit Vintage", "Cucumber", "(empty)")
"""Names that runners give to a report's one suite, and that say nothing of a test."""

# The bits of `Attempt.marks`.
NO_START = 1
MARKED_FLAKY = 2
"""The adapter, or an annotation on the test, calls it flaky."""
FAILED_AS_SKIP = 4
"""It failed, and is written as skipped because it will be retried."""
BORROWED_MESSAGE = 8
"""The result has no message, so that of its failed step, or its trace, stands in."""
MUTES_ITSELF = 16
ACCEPTS_ITSELF = 32
IN_A_REPORT = 64
"""Its file holds many tests. Unless it has `OWN_START`, its suite's start stands in, if there is one."""
FROM_A_DUMP = 128
HAS_AN_ISSUE = 256
"""The dump that it comes from resolves it with an issue."""
RERUN = 512
"""Another report reruns this failure, and so counts as newer whatever their times say."""
NO_SIGN_OF_A_RETRY = 1024
"""A report repeats its name, and nothing shows that the repeat is a retry."""
NOT_A_FAILURE = 2048
"""Its status is unknown for a harmless reason, such as that the test is yet to be written."""
OWN_START = 4096
NEVER_RAN = 8192
"""It is written as skipped, though the run only ended before it did."""
FAILS_AS_FLAKY = 16384
"""It passed on a retry, and its runner is set to fail a flaky test."""
GENERATED = 32768
"""It is from a report that Allure generated. That report decides which attempts make a test."""
LISTED_AS_A_RETRY = 65536
"""A generated report counts another attempt in its place, though their times do not show why."""
# The higher bits are for `model.losses`.


def key_of_case(case: str, parameters: str = "") -> bytes:
    return blake2b(f"{len(case)}:{case}{parameters}".encode()).digest()[:KEY_BYTES]


def key_in_allure(key: bytes) -> bytes:
    return key[:KEY_BYTES]


def key_of_instance(key: bytes, instance: str) -> bytes:
    return key_in_allure(key) + _INSTANCE + blake2b(instance.encode(), digest_size=_INSTANCE_BYTES).digest()


def key_in_leg(key: bytes, leg: int | None) -> bytes:
    """Return the same key for the leg with that number, or for no leg if the number is None."""
    has_an_instance = key.startswith(_INSTANCE, KEY_BYTES)
    without_a_leg = key[: KEY_BYTES + len(_INSTANCE) + _INSTANCE_BYTES] if has_an_instance else key_in_allure(key)
    return without_a_leg if leg is None else without_a_leg + b"%d/" % leg


class Named(Struct, eq=False):
    """All that the user named. A run's folders share one of these, which grows as a pattern matches more."""

    real_paths: set[str] = set()


class Folder(Struct, frozen=True):
    """A results directory, with the path to open and the path to show."""

    path: str
    shown: str
    """The path as the arguments reach it. It differs from `path` inside an archive."""
    only: str = ""
    """If a report was named by itself, its name. Nothing else in the folder is then read."""
    named: Named | None = None
    """Where else its attachments may lie."""
    was_searched_for: bool = False
    """Whether it was found below what the user named."""

    def __str__(self) -> str:
        return self.show(self.only) if self.only else self.shown

    @property
    def is_unpacked(self) -> bool:
        """Whether it came out of an archive or a pipe, and so never changes."""
        return self.path != self.shown

    def show(self, name: str) -> str:
        """Return the path to show for a file in this folder."""
        if name == self.only and self.is_unpacked:  # a report from a pipe has no name of its own
            return self.shown
        return name if self.only and self.shown == "." else join(self.shown, name)

    def locate(self, name: str) -> str:
        """Return the path by which a file in this folder is opened."""
        return join(self.path, name)

    def has_a_part_in(self, name: str) -> bool:
        """Whether a file with this name would be among those that are read."""
        return not self.only or name == self.only


class File(NamedTuple):
    folder: Folder
    name: str

    @property
    def shown(self) -> str:
        return self.folder.show(self.name)


class Environment(Struct, frozen=True):
    id: str
    name: str


DEFAULT_ENVIRONMENT = Environment("default", "default")


class Origin(Struct, array_like=True, frozen=True, gc=False):
    """Where and for how long a report's suite ran, as far as the report says."""

    host: str = ""
    system: str = ""
    duration: float = 0
    writer: str = ""
    """The name of the runner that wrote it, if we know its habits."""


class Variant(Struct, array_like=True, frozen=True, gc=False):
    """One of several tests to which Allure gives the same key."""

    name: str
    """A name that stays the same from run to run, as far as possible."""
    number: int
    """Its position among those tests, counted from 0."""
    among: int


class Generated(Struct, array_like=True, frozen=True, gc=False):
    """What a generated report says of a test, and we could not work out again."""

    version: int
    """The major version of the Allure whose layout it has."""
    retry_hash: str
    category: str


class Identity(Struct, array_like=True, omit_defaults=True, gc=False):
    """A result's names. An empty string means that the result lacks that name."""

    uuid: str
    name: str
    full_name: str
    test_case_id: str
    history_id: str
    raw_links: bytes = b""
    """A JSON list in Allure's shape, or nothing."""
    instance: str = ""
    """What tells it from another test to which Allure gives the same key, such as a project or a line."""
    environment: Environment | None = None
    """The environment that a dump or a generated report has put it in."""
    origin: Origin | None = None
    variant: Variant | None = None
    """How a test with an `instance` is found in other runs."""
    leg: Variant | None = None
    """The leg of a matrix that it ran in."""
    steps: tuple[str, ...] = ()
    """The names of a Cucumber scenario's steps, which tell it from another with the same title."""
    generated: Generated | None = None


class _IdentityStart(Struct, array_like=True, gc=False):
    """The first field of an Identity."""

    uuid: str


pack_identity = msgpack.Encoder().encode
_unpack_identity = msgpack.Decoder(Identity).decode
_unpack_start = msgpack.Decoder(_IdentityStart).decode


class Attempt(Struct, array_like=True, gc=False, eq=False):
    """What is needed to count, group and list an attempt. Its detail stays in its file.

    The file's name says which format it is in. Sixteen fields fill a block of memory: one more costs 16 bytes.
    """

    # Set by the format.
    status: Status
    start: int | float | None
    """The result's `start`; its `stop` stands in when `has_start` is false."""
    duration: int | float
    message: str
    """The start of the message, with stars for masked values."""
    cause_lines: str
    """A failure's `cause`, its `clues` and its `headline`, each in a line. A lone line is a cause with no clues."""
    key: bytes | None
    """Equal for attempts at one test in one environment."""
    packed_identity: bytes
    """The `Identity`, packed. As one block of bytes, the names take half the memory."""
    raw_labels: bytes
    """A JSON list in Allure's shape, or nothing. So are the parameters."""
    raw_parameters: bytes
    marks: int = 0
    place: int = 0
    """Where in its file the format finds this attempt again: an index, say, or an offset."""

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

    @property
    def cause(self) -> str:
        """What went wrong, in a line that is equal for failures with the same message."""
        return self.cause_lines.partition("\n")[0]

    @property
    def clues(self) -> Clues:
        return Clues.among(self.cause_lines)

    @property
    def headline(self) -> str:
        """The line of its cause, with this failure's own numbers and ids."""
        return self.cause_lines.rpartition("\n")[2]

    def uuid(self) -> str:
        """Return the identity's uuid, without the cost of unpacking the other names."""
        return _unpack_start(self.packed_identity).uuid

    @property
    def written_name(self) -> str:
        """The name as the result has it. It may quote a secret, so it is never shown."""
        identity = self.identity
        return identity.name or identity.full_name or "(no name)"

    @property
    def name(self) -> str:
        return self.masked(self.written_name)

    @property
    def full_name(self) -> str:
        """The full name with stars for secrets. The identity has it as it was written."""
        return self.masked(self.identity.full_name)

    def masked(self, text: str) -> str:
        """Return a text about this test, with stars for its secrets."""
        if b'"mode"' not in self.raw_parameters:
            return text
        return SECRETS(masked(text, list(filter(is_short, self.secrets))))  # which knows the long ones

    @property
    def secrets(self) -> list[str]:
        """The values of its masked and hidden parameters."""
        return masked_values(self.parameters) if b'"mode"' in self.raw_parameters else []

    @property
    def title(self) -> str:
        """The suite and the name together, which tells equal names apart."""
        suite = self.suite
        return f"{suite} › {self.name}" if suite else self.name

    @property
    def suite(self) -> str:
        """The innermost suite or, for want of one, the class."""
        suite = suite_of(self.raw_labels)
        if self.marks & IN_A_REPORT and suite in _OF_A_WHOLE_RUN:
            return "" if self.label("testClass") == self.name else self.label("testClass") or suite
        return self.masked(suite or class_in(self.identity.full_name))

    @property
    def writer(self) -> str:
        """The runner that wrote its report, if that is known."""
        origin = self.identity.origin if self.marks & IN_A_REPORT else None
        return origin.writer if origin else ""

    @property
    def variant(self) -> str:
        """In brackets, the environment and the parameters' values that the title does not show. Empty if none."""
        extras = []
        if self.environment is not DEFAULT_ENVIRONMENT:
            extras.append(self.environment.name)
        if self.marks & IN_A_REPORT:
            identity = self.identity
            extras += [identity.leg.name] if identity.leg else []
            extras += [identity.instance] if identity.instance else []
        name = self.name
        if not name.endswith("]"):  # or it names its variant itself
            values = (each.shown for each in self.shown_parameters if not (each.excluded or each.secret))
            extras += [value for value in dict.fromkeys(values) if not _has_word(name, value.strip("'\""))]
        return f" ({shorten_in_the_middle(', '.join(extras), _LONGEST_VARIANT)})" if extras else ""

    @property
    def title_parts(self) -> Title:
        return Title(self.suite, self.name, self.variant)

    @property
    def full_title(self) -> str:
        return self.title + self.variant

    @property
    def file(self) -> str:
        """The path of its file as it is shown. Other attempts may share the file."""
        return self.folder.show(self.file_name)

    @property
    def path(self) -> str:
        """The path by which its file is opened."""
        return self.folder.locate(self.file_name)

    @property
    def flag(self) -> Flag:
        """The resolution that the result's own `statusDetails` ask for."""
        if self.marks & MUTES_ITSELF:
            return "muted"
        return "accepted" if self.marks & ACCEPTS_ITSELF else ""

    @property
    def links(self) -> list[Link]:
        return [link.without(self.secrets) for link in links_of(self.identity.raw_links)]

    @property
    def shares_its_file(self) -> bool:
        """Whether its file is a report of many tests, which a runner may write again and which gives their order."""
        return bool(self.marks & IN_A_REPORT)

    @property
    def was_judged_by_allure(self) -> bool:
        """Whether Allure has already read this attempt, and has given it an environment and any resolution."""
        return bool(self.marks & (FROM_A_DUMP | GENERATED))

    @property
    def generated(self) -> Generated | None:
        """What its generated report says of it, if it is from one."""
        return self.identity.generated if self.marks & GENERATED else None

    @property
    def has_start(self) -> bool:
        return bool(self.marks & OWN_START) or not self.marks & (NO_START | IN_A_REPORT)

    @property
    def stop(self) -> float | None:
        return None if self.start is None else self.start + self.duration

    @property
    def failing(self) -> bool:
        return self.status in FAILING

    @property
    def is_excused(self) -> bool:
        return self.resolution in ("muted", "accepted")

    @property
    def went_wrong(self) -> bool:
        """Whether it failed, whatever status it was given for that."""
        return self.status in FAILING or bool(self.marks & FAILED_AS_SKIP)

    @property
    def may_have_failed(self) -> bool:
        """Whether it went wrong, did not finish, or has a status such as `error`."""
        return self.went_wrong or (self.status == "unknown" and not self.marks & NOT_A_FAILURE)

    @property
    def labels(self) -> Labels:
        return labels_of(self.raw_labels)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return parameters_of(self.raw_parameters)

    @property
    def shown_labels(self) -> Labels:
        if not self.secrets:
            return self.labels
        return tuple((name, value and self.masked(value)) for name, value in self.labels)

    @property
    def shown_parameters(self) -> tuple[Parameter, ...]:
        """The parameters with stars for secrets. A plain parameter may quote a masked one."""
        if not self.secrets:
            return self.parameters
        return tuple(each._replace(value=self.masked(each.shown), unescaped="") for each in self.parameters)

    def label(self, name: str) -> str:
        """Return the value of the first label with this name, or an empty string."""
        for label, value in self.labels:
            if label == name:
                return value or ""
        return ""

    def label_values(self, name: str) -> list[str]:
        """Return the different values of all labels with this name, in the order of the alphabet."""
        return sorted({value for label, value in self.shown_labels if label == name and value})

    @property
    def leg(self) -> str:
        """The name of its leg of a matrix, or an empty string if there is only one leg."""
        leg = self.identity.leg if self.marks & IN_A_REPORT else None
        return leg.name if leg else ""


def made_up(name: str, message: str, file: File, start: float | None = None) -> Attempt:
    """Return an attempt that stands for a failure outside any test."""
    identity = pack_identity(Identity("", name, "", "", ""))
    return Attempt("broken", start, 0, message, "", None, identity, b"", b"", 0, 0, file.name, file.folder)


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text))
