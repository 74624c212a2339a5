"""Read XML as runners write it: in any encoding, with control characters, and of any size.

Expat does the parsing. Two things are done to each byte before it, neither of which moves an offset:

- `&` becomes DEL, so that no entity can be resolved, and a value is still at hand as it was written. Allure makes its
  keys from that. ESC becomes DEL too, and other control characters spaces, since XML forbids what runners write.
- Every byte beyond ASCII is taken for a letter of its own, so that one bad byte in a test's output cannot lose the
  report, and any name is valid. A value is decoded, in the declared encoding, when it is asked for.
"""

import codecs
import html
import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, repeat, takewhile
from typing import BinaryIO, Protocol
from xml.parsers import expat

from msgspec import Struct

from allure_tui.formats.files import MAX_FILE_BYTES, opened, why_blank
from allure_tui.formats.format import is_named_like_a_report
from allure_tui.model.detail import Attachment
from allure_tui.model.errors import Unreadable
from allure_tui.model.pacing import checkpoint
from allure_tui.model.text import file_size

MAX_REPORT_BYTES = 4 * 2**30
MAX_TAG_BYTES = 4 * 2**20
MAX_DEPTH = 250
MAX_ELEMENTS_HELD = 2_000_000
MAX_TEXT_HELD = 512 * 2**20
_BLOCK_BYTES = 2**18
_HEAD_BYTES = 2**12
_FIRST_BLOCKS = (2**7, 2**9, 2**12, 2**15)
"""Where only one element is wanted, the parser should see little beyond it."""
_DEL = "\x7f"
_CONTROLS = bytes(byte for byte in range(32) if byte not in b"\t\n\r\x1b")
_MASK = bytes.maketrans(b"&\x1b" + _CONTROLS, b"\x7f\x7f" + b" " * len(_CONTROLS))
_MASKED = re.compile(r"\x7f(?:(?P<colour>\[[0-9;]*m)|#(?P<number>\d{1,7}|x[0-9a-fA-F]{1,6});|(?P<name>\w+);)?")
_LITERAL_AMPERSAND = re.compile(r"\x7f(?!\[[0-9;]*m)")
_START_OF_A_REPORT = re.compile(rb"<(\w+:)?(tests?(?:-?s|-r|\Z)|TestRun|assemblies)|<\w{0,4}\Z")
_BEFORE_THE_DOCUMENT = codecs.BOM_UTF8 + b" \t\r\n"


_LETTERS = "".join(chr(byte if byte < 0x80 else 0x4E00 + byte) for byte in range(256))
_BYTE_OF = codecs.charmap_build(_LETTERS)
_BYTES_AS_LETTERS = codecs.CodecInfo(
    name="allure_tui_bytes",
    encode=lambda text, errors=None: codecs.charmap_encode(text, errors, _BYTE_OF),
    decode=lambda data, errors=None: codecs.charmap_decode(data, errors, _LETTERS),
)
codecs.register({_BYTES_AS_LETTERS.name: _BYTES_AS_LETTERS}.get)

_ATTACHED = re.compile(r"\[\[ATTACHMENT\|(.+?)\]\]")
_SEARCHED_FOR_ATTACHMENTS = 2**16


class Skimmer(Protocol):
    """Reads the commonest element of a format without the parser, which takes several times as long."""

    start: bytes
    """How that element begins."""

    def skim(self, text: str, position: int, offset: int, ancestors: "list[Element]") -> int:
        """Take in as many whole elements as follow the position, and return where they end.

        The text is raw, and `offset` is that of its start in the file.
        """


class Element(Struct, gc=False):
    """An XML element. Its attributes and its text are raw, and `XmlFile` makes them readable."""

    tag: str
    attributes: dict[str, str]
    offset: int
    children: "list[Element]"
    text: str = ""

    def child(self, tag: str) -> "Element | None":
        return next((child for child in self.children if child.tag == tag), None)

    def text_at(self, *tags: str) -> str:
        """Return the raw text of the first child with the first tag, of its child with the next, and so on."""
        child = self.child(tags[0])
        if child is None:
            return ""
        return child.text_at(*tags[1:]) if tags[1:] else child.text

    def items(self, group: str, tag: str) -> "list[Element]":
        """Return the grandchildren with this tag in this group, such as each label in `<labels>`."""
        return [item for child in self.children if child.tag == group for item in child.children if item.tag == tag]


class XmlFile:
    """One pass over a file, or over one element of it."""

    def __init__(self, path: str, texts: Collection[str] = (), records: Collection[str] = (), most_text: int = 2**20):
        """Only the elements in `texts` keep their text, up to `most_text` characters."""
        self.root: Element | None = None
        self.head = b""
        self.encoding = "utf-8"
        self.is_wide = False
        self.path = path
        self._texts = texts
        self._records = records
        self._most_text = most_text
        self._open: list[Element] = []
        self._closed: list[tuple[Element, tuple[Element, ...]]] = []
        self._pieces: list[str] = []
        self._room_for_text = 0
        self._in_cdata = False
        self._start = 0
        self._fed = 0
        self._elements_held = 0
        self._text_held = 0
        self._held_before: list[tuple[int, int]] = []
        """The elements and the text that were held when each open record began. A record is let go of when it ends."""
        self._is_in_a_text = False
        self._is_complete = False
        self._parser = expat.ParserCreate(_BYTES_AS_LETTERS.name)

    def records(self, skimmer: Skimmer | None = None) -> Iterator[tuple[Element, tuple[Element, ...]]]:
        """Yield each record when it closes, with its ancestors, which do not keep it. Raises Unreadable."""
        with self._blocks() as blocks:
            for block in chain(blocks, [b""]):
                checkpoint()
                for piece in self._left_by(skimmer, block) if skimmer and block else [block]:
                    self._feed(piece)
                    closed = self._closed
                    self._closed = []
                    yield from closed

    def _left_by(self, skimmer: Skimmer, block: bytes) -> Iterator[bytes]:
        """Yield the parts of the block that are the parser's. Each must be fed before the next is asked for."""
        block = block.translate(_MASK)
        text = block.decode("ascii") if block.isascii() else _BYTES_AS_LETTERS.decode(block)[0]
        done = 0
        sought_from = 0
        while (start := block.find(skimmer.start, sought_from)) >= 0:
            if start > done:
                yield block[done:start]
                done = start
            is_between_tags = self._parser.CurrentByteIndex == self._fed and not self._in_cdata
            if is_between_tags and self._open and not self._is_in_a_text:
                done = skimmer.skim(text, start, self._start + self._fed - start, self._open)
                self._start += done - start
            elif not self._in_cdata:  # in a comment, which the parser would read again with each piece
                break
            sought_from = max(done, start + 1)
        if done < len(block):
            yield block[done:]

    def whole(self) -> Element:
        """Return the root with all that is in it. Raises Unreadable."""
        for _ in self.records():
            pass
        assert self.root
        return self.root

    def root_tag(self) -> str:
        """Return the root's tag, or nothing if the file is not XML. Raises Unreadable if it may be a damaged report."""
        try:
            self._read_until(lambda: self.root is not None)
        except Unreadable:
            if self.root is None and self._may_be_a_damaged_report():
                raise
        return self.root.tag if self.root else ""

    def _may_be_a_damaged_report(self) -> bool:
        name = os.path.basename(self.path)
        if _START_OF_A_REPORT.search(self.head) or is_named_like_a_report(name):
            return True
        has_no_element = why_blank(self.head) or not re.search(rb"<[^?!]|^[^<]", self.head)
        return bool(has_no_element) and name != "environment.xml"

    def element_at(self, offset: int) -> Element:
        """Return the element that starts there. Raises Unreadable."""
        try:
            self._read_until(lambda: self._is_complete, offset)
        except Unreadable:
            if not self._is_complete:  # what follows it is no part of its document
                raise Unreadable("it has changed") from None
        assert self.root
        return self.root

    def written(self, raw: str) -> str:
        """Return the value as Allure has it: trimmed, and still escaped."""
        return self._decoded(raw).replace(_DEL, "&").strip()

    def attribute(self, element: Element, name: str) -> str:
        """Return an attribute's decoded value, or an empty string."""
        return self.plain(element.attributes.get(name, ""))

    def plain(self, raw: str) -> str:
        """Return a raw value decoded and unescaped."""
        if raw.isascii() and _DEL not in raw:
            return raw.strip()
        return _MASKED.sub(_unmasked, self._decoded(raw)).strip()

    def _decoded(self, raw: str) -> str:
        return raw if raw.isascii() else _BYTES_AS_LETTERS.encode(raw)[0].decode(self.encoding, "replace")

    def _read_until(self, is_done: Callable[[], bool], offset: int = 0) -> None:
        with self._blocks(offset, _FIRST_BLOCKS) as blocks:
            for block in chain(blocks, [b""]):
                checkpoint()
                self._feed(block)
                if is_done():
                    return

    @contextmanager
    def _blocks(self, offset: int = 0, first_sizes: Sequence[int] = ()) -> Iterator[Iterator[bytes]]:
        """Give the file's bytes from an offset on. UTF-16 and UTF-32 are turned into UTF-8, and offsets count that."""
        with opened(self.path, MAX_REPORT_BYTES) as file:
            wide = json.detect_encoding(file.read(4))
            file.seek(0)
            self.is_wide = not wide.startswith("utf-8")
            source: BinaryIO = codecs.EncodedFile(file, "utf-8", wide, "replace") if self.is_wide else file
            head = source.read(_HEAD_BYTES)
            self.head = head.lstrip(_BEFORE_THE_DOCUMENT)
            if not self.is_wide and not head.startswith(codecs.BOM_UTF8):
                self.encoding = _declared_encoding(self.head)
            self._start = max(offset, len(head) - len(self.head))
            self._listen()
            if self.is_wide:
                yield _from(self._start, chain([head], iter(lambda: source.read(_BLOCK_BYTES), b"")))
            else:
                file.seek(self._start, os.SEEK_SET)
                yield takewhile(bool, map(file.read, chain(first_sizes, repeat(_BLOCK_BYTES))))

    def _listen(self) -> None:
        parser = self._parser
        parser.specified_attributes = True
        parser.buffer_text = True
        parser.StartElementHandler = self._enter
        parser.EndElementHandler = self._leave
        parser.StartCdataSectionHandler = lambda: setattr(self, "_in_cdata", True)
        parser.EndCdataSectionHandler = lambda: setattr(self, "_in_cdata", False)

    def _feed(self, block: bytes) -> None:
        try:
            self._parser.Parse(block.translate(_MASK), not block)
        except expat.ExpatError as error:
            if reason := why_blank(self.head):
                raise Unreadable(reason) from None
            fault = "not well-formed XML" if block else "cut off"
            raise Unreadable(f"it is {fault} (line {error.lineno}, column {error.offset + 1})") from None
        self._fed += len(block)
        if block and self._fed - self._parser.CurrentByteIndex > MAX_TAG_BYTES:
            raise Unreadable(f"it has a tag or a comment longer than the limit of {file_size(MAX_TAG_BYTES)}")
        if self._elements_held > MAX_ELEMENTS_HELD or self._text_held > MAX_TEXT_HELD:
            raise Unreadable(f"one of its parts has too much text, or more than {MAX_ELEMENTS_HELD:,} elements")

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        element = Element(tag, attributes, self._start + self._parser.CurrentByteIndex, [])
        if self._is_in_a_text:
            self._keep_text()
        ancestors = self._open
        if not ancestors:
            self.root = element
        elif len(ancestors) >= MAX_DEPTH:
            raise Unreadable(f"it nests deeper than the limit of {MAX_DEPTH} levels")
        if tag in self._records:
            self._held_before.append((self._elements_held, self._text_held))
        elif ancestors:
            ancestors[-1].children.append(element)
            self._elements_held += 1
        ancestors.append(element)
        if tag in self._texts:
            self._is_in_a_text = True
            self._room_for_text = self._most_text
            self._parser.CharacterDataHandler = self._add_text

    def _leave(self, tag: str) -> None:
        if self._is_in_a_text:
            self._keep_text()
        element = self._open.pop()
        if element.tag in self._records:
            self._closed.append((element, tuple(self._open)))
            self._elements_held, self._text_held = self._held_before.pop()
        if not self._open:
            self._is_complete = True

    def _add_text(self, text: str) -> None:
        if self._room_for_text > 0:
            text = text[: self._room_for_text]
            self._room_for_text -= len(text)
            self._pieces.append(_LITERAL_AMPERSAND.sub("&", text) if self._in_cdata else text)

    def _keep_text(self) -> None:
        """An element's text is what comes before its first child."""
        self._is_in_a_text = False
        self._parser.CharacterDataHandler = None
        text = self._open[-1].text = "".join(self._pieces)
        self._text_held += len(text)
        self._pieces = []


def _from(offset: int, blocks: Iterator[bytes]) -> Iterator[bytes]:
    for block in blocks:
        if offset < len(block):
            yield block[offset:]
        offset = max(0, offset - len(block))


def _declared_encoding(head: bytes) -> str:
    """Return the encoding that the file declares.

    A file that was saved again as UTF-8 may still declare UTF-16, and then the declaration is ignored.
    """
    declared: list[str | None] = []
    parser = expat.ParserCreate("iso-8859-1")
    parser.XmlDeclHandler = lambda version, encoding, standalone: declared.append(encoding)
    with suppress(expat.ExpatError):
        parser.Parse(head[: head.find(b">") + 1])
    try:
        name = codecs.lookup(declared[0] or "utf-8").name if declared else "utf-8"
        return name if b"<a".decode(name, "replace") == "<a" else "utf-8"
    except (LookupError, UnicodeError):
        return "utf-8"


def _unmasked(match: re.Match[str]) -> str:
    checkpoint()  # a large output has millions
    if match["colour"]:
        return f"\x1b{match['colour']}"
    if number := match["number"]:
        code = int(number[1:], 16) if number.startswith("x") else int(number)
        return chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else "\ufffd"
    return html.unescape(match[0].replace(_DEL, "&"))


def start_tag_of(*roots: str) -> bytes:
    """Return a pattern for the start tag of any of these elements, in any namespace."""
    return rf"<(\w+:)?({'|'.join(roots)})\b".encode()


def holds_records(path: str, roots: Collection[str], records: Collection[str]) -> bool:
    """Whether the file has one of these roots with one of these records in it.

    A damaged report counts as one that has.
    """
    try:
        return XmlFile(path).root_tag() in roots and any(XmlFile(path, records=records).records())
    except Unreadable:
        return True


def output_of(element: Element | None, name: str, document: XmlFile) -> list[Attachment]:
    """Return the element's text as an attachment, with the files that it names as Jenkins and Playwright do."""
    if element is None or not element.text.strip():
        return []
    read = partial(_read_text, document.path, element.tag, element.offset)
    files = _ATTACHED.findall(document.plain(element.text[:_SEARCHED_FOR_ATTACHMENTS]))
    return [Attachment(name, "text/plain", "", read, len(element.text)), *map(attached_file, files)]


def attached_file(path: str, name: str = "") -> Attachment:
    path = path.replace("\\", "/")
    return Attachment(name or path.rpartition("/")[2], "", path)


def _read_text(path: str, tag: str, offset: int) -> bytes:
    document = XmlFile(path, [tag], most_text=MAX_FILE_BYTES)
    raw = document.element_at(offset).text
    cut = "\n[The output goes on beyond the limit of 64 MiB.]" if len(raw) == MAX_FILE_BYTES else ""
    return (document.plain(raw) + cut).encode()
