import gc

from claimstream.cli import garbage
from tests.support.waiting import until


def test_collection_is_put_off_only_for_a_while():
    usual = gc.get_threshold()
    garbage.defer_collection(seconds=1)
    assert gc.get_threshold() > usual
    until(lambda: gc.get_threshold() == usual, "the usual collection")
