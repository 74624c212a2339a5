"""Captured output in an XML report. It is read only when somebody opens it."""

import re
from functools import partial

from allure_tui.formats.files import MAX_FILE_BYTES
from allure_tui.formats.xml_stream import Element, XmlFile
from allure_tui.model.detail import Attachment

_ATTACHED = re.compile(r"\[\[ATTACHMENT\|(.+?)\]\]")
_SEARCHED_FOR_ATTACHMENTS = 2**16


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
