"""A process that reads batches on another core, and how its requests and answers are spelled.

A request holds several jobs, and each gets one answer. Labels are most of an attempt's bytes and mostly repeat, so each
set of them is sent once for a request, and after that only its number.
"""

import pickle
from collections.abc import Iterator

from msgspec import msgpack, structs

from allure_tui.formats.format import KeyOf
from allure_tui.model.attempt import Attempt
from allure_tui.sources.batch import Batch, Job, read_batch
from allure_tui.sources.warming import Warmer

_FIELDS_SENT = Attempt.__struct_fields__.index("file_name")
"""Only those that a format sets: the shared defaults of the others would arrive as copies."""

_warmer = Warmer()
_decode_answer = msgpack.Decoder(tuple[Batch, list[int]]).decode


def request_for(jobs: list[Job], key_of: KeyOf) -> bytes:
    return pickle.dumps((jobs, key_of))


class Answers:
    """Turns the answers to one request back into batches, in the order in which they came."""

    def __init__(self) -> None:
        self._labels: dict[int, bytes] = {}

    def unpack(self, answer: bytes) -> Batch:
        batch, label_numbers = _decode_answer(answer)
        for attempt, number in zip(batch.attempts, label_numbers, strict=True):
            attempt.raw_labels = self._labels.setdefault(number, attempt.raw_labels)
        return batch


def _answer(request: bytes) -> Iterator[bytes]:
    jobs, key_of = pickle.loads(request)
    labels_sent: dict[bytes, int] = {}
    for job in jobs:
        _warmer.warm(job)
        yield _pack(read_batch(job, key_of), labels_sent)


def _pack(batch: Batch, labels_sent: dict[bytes, int]) -> bytes:
    attempts = []
    label_numbers = []
    for attempt in batch.attempts:
        number = labels_sent.get(attempt.raw_labels)
        if number is None:
            number = len(labels_sent)
            labels_sent[attempt.raw_labels] = number
        else:
            attempt.raw_labels = b""
        attempts.append(structs.astuple(attempt)[:_FIELDS_SENT])
        label_numbers.append(number)
    batch_fields = (attempts, batch.files, batch.problems, batch.mishaps, batch.has_reports)
    return msgpack.encode((batch_fields, label_numbers))


if __name__ == "__main__":
    from allure_tui.sources.child import serve

    serve(_answer)
