"""A process that reads batches on another core. A request holds one job, and its answer that job's batch."""

import pickle
from operator import attrgetter

from msgspec import msgpack

from allure_tui.errors import InputError
from allure_tui.formats.format import KeyOf
from allure_tui.model.attempt import Attempt
from allure_tui.sources.batch import Batch, BatchFiles, read_batch
from allure_tui.sources.child import Child, serve

_FIELDS = Attempt.__struct_fields__
_fields_to_send = attrgetter(*_FIELDS[: _FIELDS.index("file_name")])
"""Only those that a format sets: the shared defaults of the others would arrive as copies."""
_decode_batch = msgpack.Decoder(Batch).decode


class ReadingProcess:
    """Our side of it. It answers in the order in which it took the jobs."""

    def __init__(self, low_priority: bool) -> None:
        self.jobs_in_hand = 0
        self._child = Child.python(__name__)
        if low_priority:
            self._child.lower_priority()

    def take(self, job: BatchFiles, key_of: KeyOf) -> None:
        self._child.send(pickle.dumps((job, key_of)))
        self.jobs_in_hand += 1

    def has_a_batch(self) -> bool:
        return self._child.has_answered()

    def batch(self) -> Batch:
        """That of its oldest job, once it is ready."""
        self.jobs_in_hand -= 1
        try:
            return _decode_batch(self._child.receive())
        except EOFError:
            raise InputError("A process that was reading results has died. Is the machine out of memory?") from None

    def close(self) -> None:
        self._child.close()


def _answer(request: bytes) -> bytes:
    batch = read_batch(*pickle.loads(request))
    attempts = list(map(_fields_to_send, batch.attempts))
    return msgpack.encode((attempts, batch.files, batch.problems, batch.outside_errors, batch.has_reports))


if __name__ == "__main__":
    serve(_answer)
