"""Times as reports write them."""

import math
import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


@lru_cache(4096)
def milliseconds_of(seconds: str) -> int:
    """A comma is between thousands in `1,234.5` and `1,234`, and else before the decimals. Nonsense is 0."""
    if "," in seconds:
        seconds = seconds.strip()
        seconds = (
            seconds.replace(",", "") if _THOUSANDS.fullmatch(seconds) else seconds.replace(".", "").replace(",", ".")
        )
    try:
        return max(0, math.floor(float(seconds.removesuffix("s")) * 1000 + 0.5)) % 2**53
    except (ValueError, OverflowError):
        return 0


@lru_cache(256)
def start_of(timestamp: str) -> int | None:
    """A time with no zone is taken for local. TestNG names the zone, or writes as in an e-mail."""
    timestamp = timestamp.strip()
    iso = re.sub(r" [A-Z]+$", "", re.sub(r" (UTC|GMT)$", "Z", timestamp))
    with suppress(ValueError, OverflowError, OSError):
        return round(datetime.fromisoformat(iso).timestamp() * 1000)
    if not timestamp:
        return None
    from email.utils import parsedate_to_datetime  # late, since it is slow to import

    with suppress(ValueError, OverflowError, OSError):
        return round(parsedate_to_datetime(timestamp).timestamp() * 1000)
    return None
