"""Recognise a report that was compressed by itself, as `junit.xml.gz`. Such a file is not read."""

import os
from importlib import import_module

from allure_tui.formats.registry import format_of, holds_results

NOT_UNPACKED = "it is a compressed report; unpack it"
_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_BYTES_LOOKED_AT = 2**22


def is_a_compressed_report(path: str) -> bool:
    name, suffix = os.path.splitext(os.path.basename(path))
    if suffix.lower() not in _MODULES or not format_of(name):
        return False
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="allure-tui-") as folder:
        unpacked = os.path.join(folder, name)
        try:
            with import_module(_MODULES[suffix.lower()]).open(path) as source, open(unpacked, "wb") as target:
                target.write(source.read(_BYTES_LOOKED_AT))
        except Exception:  # each decompressor has errors of its own, and a damaged file may have held anything
            return True
        return holds_results(unpacked)
