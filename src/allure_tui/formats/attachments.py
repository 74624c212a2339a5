"""Look at an attachment, and never outside the results directory."""

import io
import json
import os
import re
from contextlib import suppress
from typing import BinaryIO

import msgspec
from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.files import read_bytes
from allure_tui.model.attempt import Folder
from allure_tui.model.detail import Attachment

_TEXT_TYPE = re.compile(r"text/|json|xml|yaml|csv|script|sql|log|diff|urlencoded")
_UNSPECIFIC_TYPES = ("", "application/octet-stream", "*/*")
_INDENTED_UP_TO = 4 * 2**20


class AttachedFile(Struct):
    name: str
    type: str
    shown: str
    path: str = ""
    size: int = 0
    is_text: bool = False
    problem: str = ""

    def open_text(self) -> BinaryIO:
        """In UTF-8, with small JSON indented. Raises Unreadable."""
        try:
            with open(self.path, "rb") as file:
                encoding = json.detect_encoding(file.read(4))
            if encoding.startswith("utf-8") and self.size > _INDENTED_UP_TO:
                return open(self.path, "rb")
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from None
        data = read_bytes(self.path).decode(encoding, "replace").encode()
        if "json" in self.type or self.path.endswith(".json"):
            with suppress(msgspec.DecodeError, RecursionError):
                data = msgspec.json.format(data)
        return io.BytesIO(data)


def inspect(folder: Folder, attachment: Attachment) -> AttachedFile:
    found = AttachedFile(attachment.name or attachment.source, attachment.type, folder.show(attachment.source))
    try:
        found.path = folder.confine(attachment.source or "?")
        if not os.path.isfile(found.path):
            raise Unreadable("it is missing")
        found.size = os.path.getsize(found.path)
        with open(found.path, "rb") as file:
            looks_like_text = b"\0" not in file.read(1024)
    except (Unreadable, OSError) as error:
        found.problem = str(getattr(error, "strerror", error)).lower()
    else:
        kind = attachment.type.lower()
        found.is_text = looks_like_text if kind in _UNSPECIFIC_TYPES else bool(_TEXT_TYPE.search(kind))
        found.is_text &= "vnd.openxml" not in kind
    return found
