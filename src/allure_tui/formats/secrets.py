"""Find the masked values in a file of Allure's JSON, those of its steps and fixtures too."""

import re
from contextlib import suppress

from allure_tui.errors import Unreadable
from allure_tui.formats.files import parse_json
from allure_tui.model.fields import named_parameters, records
from allure_tui.model.secrets import masked_values

_HAS_ONE = re.compile(rb'"mode"\s*:\s*"(?i:masked|hidden)"')


def secrets_in(data: bytes) -> list[str]:
    is_utf8 = b"\0" not in data[:4]
    if is_utf8 and not (b'"mode"' in data and _HAS_ONE.search(data)):
        return []
    secrets = []
    with suppress(Unreadable):
        owners = records([parse_json(data)])
        while owners:
            owner = owners.pop()
            secrets += masked_values(named_parameters(records(owner.get("parameters"))))
            for name in ("steps", "befores", "afters"):
                owners += records(owner.get(name))
    return secrets
