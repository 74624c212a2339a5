"""The key by which attempts are grouped into tests.

Its first bytes are those of the test as Allure knows it. Where we tell apart what Allure merges, the *instance* within
a report follows, and then the *leg* of a matrix.
"""

from hashlib import blake2b

KEY_BYTES = 15
"""One more would make each key take a third more memory."""
_INSTANCE = b"i"
_INSTANCE_BYTES = 8


def key_of_case(case: str, parameters: str = "") -> bytes:
    return blake2b(f"{len(case)}:{case}{parameters}".encode()).digest()[:KEY_BYTES]


def key_in_allure(key: bytes) -> bytes:
    return key[:KEY_BYTES]


def key_of_instance(key: bytes, instance: str) -> bytes:
    return key_in_allure(key) + _INSTANCE + blake2b(instance.encode(), digest_size=_INSTANCE_BYTES).digest()


def key_in_leg(key: bytes, leg: int | None) -> bytes:
    """Return the key in the leg with that number, or in none."""
    has_an_instance = key.startswith(_INSTANCE, KEY_BYTES)
    without_a_leg = key[: KEY_BYTES + len(_INSTANCE) + _INSTANCE_BYTES] if has_an_instance else key_in_allure(key)
    return without_a_leg if leg is None else without_a_leg + b"%d/" % leg
