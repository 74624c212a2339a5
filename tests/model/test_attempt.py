import sys

from tests.support.results import result, run_of


def test_an_attempt_fits_a_block_of_144_bytes():
    (attempt,) = run_of([result()]).store.attempts
    assert sys.getsizeof(attempt) <= 144
