"""Look at an attachment, and never outside what the user named."""

import io
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import BinaryIO

import msgspec
from msgspec import Struct

from allure_tui.formats.files import confine, read_bytes, reason_of
from allure_tui.model.attempt import Folder
from allure_tui.model.detail import Attachment
from allure_tui.model.errors import Unreadable

_TEXT_TYPE = re.compile(r"text/|json|xml|yaml|csv|script|sql|log|diff|urlencoded")
_UNSPECIFIC_TYPES = ("", "application/octet-stream", "*/*")
IMAGE_DIFF = "application/vnd.allure.image.diff"
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_INDENTED_UP_TO = 4 * 2**20
_SNIFFED_BYTES = 1024


class AttachedFile(Struct, eq=False):
    """What is known of an attachment's file, or the `problem` that keeps it from being shown."""

    name: str
    type: str
    shown: str
    path: str = ""
    size: int = 0
    is_text: bool = False
    problem: str = ""
    embedded: Callable[[], bytes] | None = None
    secrets: Sequence[str] = ()
    """The secrets of the attachment's test, which are masked wherever its text is shown."""

    def __eq__(self, other: object) -> bool:
        """Ignore the function that reads an embedded attachment, since each reading of the report makes a new one."""
        fields = ("name", "shown", "size")
        return isinstance(other, AttachedFile) and all(getattr(self, each) == getattr(other, each) for each in fields)

    def read(self) -> bytes:
        """Raises Unreadable."""
        return self.embedded() if self.embedded else read_bytes(self.path)

    @property
    def is_image(self) -> bool:
        """SVG is text."""
        if self.type == IMAGE_DIFF:
            return True
        named_as_one = self.type in _UNSPECIFIC_TYPES and self.shown.lower().endswith(_IMAGE_SUFFIXES)
        return named_as_one or (self.type.lower().startswith("image/") and not self.is_text)

    def open_text(self) -> BinaryIO:
        """Open the attachment's text in UTF-8, with small JSON indented. Raises Unreadable."""
        if self.embedded:
            return io.BytesIO(self.embedded())
        try:
            with open(self.path, "rb") as file:
                encoding = json.detect_encoding(file.read(4))
            if encoding.startswith("utf-8") and self.size > _INDENTED_UP_TO:
                return open(self.path, "rb")
        except OSError as error:
            raise Unreadable(reason_of(error)) from None
        data = read_bytes(self.path).decode(encoding, "replace").encode()
        if "json" in self.type or self.path.endswith(".json"):
            with suppress(msgspec.DecodeError, RecursionError):
                data = msgspec.json.format(data)
        return io.BytesIO(data)


def inspect(folder: Folder, attachment: Attachment, report: str = "") -> AttachedFile:
    """Find the attachment's file, and tell whether it is text. An embedded attachment is shown as part of `report`."""
    name = attachment.name or attachment.source
    found = AttachedFile(name, attachment.type, folder.show(attachment.source), secrets=attachment.secrets)
    if attachment.embedded:
        found.shown = report or str(folder)
        found.size = attachment.size
        found.is_text = _is_text(attachment.type.lower(), b"\0")
        found.embedded = attachment.embedded
        return found
    try:
        found.path = confine(folder, attachment.source or "?")
        if not os.path.isfile(found.path):
            raise Unreadable("it is missing")
        found.size = os.path.getsize(found.path)
        with open(found.path, "rb") as file:
            found.is_text = _is_text(attachment.type.lower(), file.read(_SNIFFED_BYTES))
    except Unreadable as error:
        found.problem = str(error)
    except OSError as error:
        found.problem = reason_of(error)
    return found


def _is_text(media_type: str, start: bytes) -> bool:
    if media_type in _UNSPECIFIC_TYPES:
        return b"\0" not in start
    if "vnd.openxml" in media_type:  # an Office document, which is a zip
        return False
    return bool(_TEXT_TYPE.search(media_type))
