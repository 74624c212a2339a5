"""Labels that describe an attempt rather than its test."""

import re

_OF_THE_ATTEMPT = re.compile(r"^(host|thread|_.*)$|retr(y|ies)|rerun|attempt|worker|shard", re.IGNORECASE)


def changes_on_retry(label_name: str) -> bool:
    return bool(_OF_THE_ATTEMPT.search(label_name))
