"""Read a batch of result files, in this process or as a helper on another core."""

import os
import pickle
from collections.abc import Iterator

from msgspec import Struct, msgpack, structs

from allure_tui.errors import Unreadable
from allure_tui.formats.allure_json import KeyOf, decode_result
from allure_tui.formats.files import read_bytes
from allure_tui.model.attempt import Attempt


class Batch(Struct, array_like=True):
    attempts: list[Attempt | None]
    """One for each file, None if it cannot be read."""
    reasons: dict[int, str]
    """By index: why a file cannot be read, or else why Allure 3 would drop it."""


_decode_answer = msgpack.Decoder(tuple[Batch, list[int]]).decode


def read_batch(directory: str, names: list[str], key_of: KeyOf) -> Batch:
    batch = Batch([], {})
    prefix = os.path.join(directory, "")
    for index, name in enumerate(names):
        try:
            attempt, reason = decode_result(read_bytes(prefix + name), key_of)
        except Unreadable as error:
            attempt, reason = None, str(error)
        batch.attempts.append(attempt)
        if reason:
            batch.reasons[index] = reason
    return batch


def _answers(request: bytes) -> Iterator[bytes]:
    """Only the fields from the file travel: the shared defaults of the others would arrive as copies."""
    (jobs, key_of), from_file = pickle.loads(request), Attempt.__struct_fields__.index("file_name")
    number_of: dict[bytes, int] = {}
    for directory, names in jobs:
        batch, numbers = read_batch(directory, names, key_of), []
        for attempt in filter(None, batch.attempts):  # labels are most of the bytes, and most of them repeat
            numbers.append(number := number_of.setdefault(attempt.raw_labels, unused := len(number_of)))
            if number != unused:
                attempt.raw_labels = b""
        attempts = [each and structs.astuple(each)[:from_file] for each in batch.attempts]
        yield msgpack.encode(((attempts, batch.reasons), numbers))


def unpack(answer: bytes, labels: dict[int, bytes]) -> Batch:
    """`labels` keeps those that came in earlier answers to the same request."""
    batch, numbers = _decode_answer(answer)
    for attempt, number in zip(filter(None, batch.attempts), numbers, strict=True):
        attempt.raw_labels = labels.setdefault(number, attempt.raw_labels)
    return batch


if __name__ == "__main__":
    from allure_tui.sources.child import serve

    serve(_answers)
