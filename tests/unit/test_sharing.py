"""How callers share the threads that wait on parsers."""

import threading
from functools import partial

import pytest

from claimstream.isolation import SharedThreads

PATIENCE = 60


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def test_callers_with_long_queues_leave_a_thread_for_a_newcomer(gate):
    threads = SharedThreads(4, "test")
    held = [threads.submit(caller, gate.wait) for caller in "aaaabbbb"]
    assert [job.running() for job in held] == [True, True, False, False, True, False, False, False]
    assert threads.submit("c", lambda: "read").result(PATIENCE) == "read"
    gate.set()
    assert all(job.result(PATIENCE) for job in held)


def test_waiting_callers_take_turns(gate):
    threads, order = SharedThreads(1, "test"), []
    threads.submit("a", gate.wait)
    jobs = [threads.submit(caller, partial(order.append, caller)) for caller in "aaabbc"]
    gate.set()
    for job in jobs:
        job.result(PATIENCE)
    assert "".join(order) == "bcabaa"


def test_a_cancelled_job_is_not_run_and_a_failed_one_frees_its_thread(gate):
    threads, order = SharedThreads(1, "test"), []
    threads.submit("a", gate.wait)
    assert threads.submit("a", partial(order.append, "cancelled")).cancel()
    failed = threads.submit("a", lambda: 1 / 0)
    last = threads.submit("a", partial(order.append, "last"))
    gate.set()
    last.result(PATIENCE)
    assert order == ["last"]
    assert isinstance(failed.exception(), ZeroDivisionError)
