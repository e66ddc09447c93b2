"""Runs parsers of untrusted input in worker processes, within limits, and for each caller in turn.

A thread would not do: a regular expression holds the GIL, and nothing can stop it.
"""

import asyncio
import math
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import Any, ParamSpec, TypeVar, cast

from claimstream import limits
from claimstream.errors import BadInput, SetupError, first_line

MOST_EACH = 2
"""While one thread is held up by a caller's hard input, the other reads that caller's rest."""

_Job = tuple[Callable[[], Any], Future[Any]]

WORKERS = 3
MEDIA_WORKERS = 4

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_COMMAND = "from claimstream.isolation import serve; serve()"
# Each of NumPy's threads would count against the limit on memory.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_OUT_OF_TIME = "it needs far more time to read than its size should take"
_OUT_OF_MEMORY = "it needs far more memory to read than its size should take"
_caller = ContextVar("caller", default="")
_of_this_thread = threading.local()


class SharedThreads:
    """A pool whose callers take turns. Its last free thread is kept for a caller who has none."""

    def __init__(self, size: int, name: str) -> None:
        self._size = size
        self._threads = ThreadPoolExecutor(size, name)
        self._lock = threading.Lock()
        self._running: Counter[str] = Counter()
        self._waiting: dict[str, deque[_Job]] = {}
        """Each caller's jobs, with the callers in the order of their turns."""

    def submit(self, caller: str, function: Callable[[], Any]) -> Future[Any]:
        """Queue the function. If its future is cancelled while it waits, it is never run."""
        future: Future[Any] = Future()
        with self._lock:
            self._waiting.setdefault(caller, deque()).append((function, future))
            self._start_jobs()
        return future

    def _start_jobs(self) -> None:
        while (caller := self._next_caller()) is not None:
            function, future = self._waiting[caller].popleft()
            if not self._waiting[caller]:
                del self._waiting[caller]
            if future.set_running_or_notify_cancel():
                self._running[caller] += 1
                self._threads.submit(self._run, caller, function, future)

    def _next_caller(self) -> str | None:
        free = self._size - self._running.total()
        caller = min(self._waiting, key=self._running.__getitem__, default=None)
        if caller is None or self._running[caller] >= min(free, MOST_EACH):
            return None
        return caller

    def _run(self, caller: str, function: Callable[[], Any], future: Future[Any]) -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)
        finally:
            with self._lock:
                self._running -= Counter([caller])
                if caller in self._waiting:
                    self._waiting[caller] = self._waiting.pop(caller)
                self._start_jobs()


_threads = SharedThreads(WORKERS, "parser")
_media_threads = SharedThreads(MEDIA_WORKERS, "media")


@dataclass
class _Call:
    function: Callable[[], Any]
    process: subprocess.Popen[bytes] | None = None
    is_cancelled: bool = False
    on_news: Callable[[Any], object] | None = None


@dataclass(frozen=True)
class _News:
    value: object


@contextmanager
def on_behalf_of(caller: str) -> Iterator[None]:
    """Count the block's parsing against this caller's share of the workers.

    Outside such a block, as for feeds, it counts against the installation's own share.
    """
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


async def isolated(
    function: Callable[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
) -> Result:
    """Call a module's function in a worker. Raises BadInput, whatever goes wrong there."""
    return await isolated_for(0, function, *arguments, **named)


def isolated_and_blocking(function: Callable[[bytes], Result], data: bytes) -> Result:
    """Call a function in a worker, and block until it returns. Raises BadInput."""
    call = _Call(partial(_outcome, len(data), partial(function, data)))
    return cast(Result, _submit(call).result())


async def isolated_for(
    characters: int,
    function: Callable[Arguments, Result],
    *arguments: Arguments.args,
    **named: Arguments.kwargs,
) -> Result:
    """Call a function in a worker whose limits allow for so many characters. Raises BadInput."""
    call = _Call(partial(_outcome, characters, partial(function, *arguments, **named)))
    return cast(Result, await _awaited(_submit(call), call))


async def isolated_apart(
    function: Callable[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
) -> Result:
    """Call a function that may take minutes or load a model, in a new worker. Raises BadInput.

    Its worker holds up no feed or page, and ends with the call, which gives its memory back.
    """
    call = _Call(partial(_outcome, 0, partial(function, *arguments, **named)))
    return cast(Result, await _awaited(_submit_apart(call), call))


async def isolated_stream(
    function: Callable[Arguments, None], *arguments: Arguments.args, **named: Arguments.kwargs
) -> AsyncGenerator[Any, None]:
    """Call a function in a new worker, and yield what it gives to `report` as it goes."""
    news: asyncio.Queue[Any] = asyncio.Queue()
    call = _Call(partial(_outcome, 0, partial(function, *arguments, **named)))
    loop = asyncio.get_running_loop()
    call.on_news = lambda value: loop.call_soon_threadsafe(news.put_nowait, value)
    ended = asyncio.ensure_future(_awaited(_submit_apart(call), call))
    ended.add_done_callback(news.put_nowait)
    try:
        while (value := await news.get()) is not ended:
            yield value
        await ended
    finally:
        ended.cancel()


def _submit(call: _Call) -> Future[Any]:
    return _threads.submit(_caller.get(), partial(_in_a_worker, call))


def _submit_apart(call: _Call) -> Future[Any]:
    return _media_threads.submit(_caller.get(), partial(_in_a_new_worker, call))


async def _awaited(running: Future[Any], call: _Call) -> Any:
    try:
        return await asyncio.wrap_future(running)
    except asyncio.CancelledError:
        call.is_cancelled = True
        if process := call.process:
            process.kill()
        raise


def allow_for(characters: int, entries: int = 0) -> None:
    """Start a worker's limits afresh, for input of this size. Elsewhere it does nothing."""
    seconds = limits.PARSING_SECONDS + entries * limits.PARSING_SECONDS_AN_ENTRY
    seconds += characters / limits.MEGABYTE * limits.PARSING_SECONDS_A_MEGABYTE
    allow(seconds, limits.PARSING_BYTES + characters * limits.PARSING_BYTES_A_CHARACTER)


def allow(seconds: float, memory: int = limits.MEDIA_BYTES) -> None:
    """Start a worker's limits afresh, for the next step of a long job, such as one page."""
    if getattr(_of_this_thread, "is_worker", False):
        _limit(resource.RLIMIT_CPU, math.ceil(time.process_time() + seconds))
        _limit(resource.RLIMIT_AS, memory)


def report(news: object) -> None:
    """Send something to the caller of `isolated_stream`, ahead of the function's end."""
    _of_this_thread.pipe.send(_News(news))


def serve() -> None:
    """A worker's whole life. It ends when the process that started it closes the pipe, or dies."""
    _of_this_thread.is_worker = True
    _limit(resource.RLIMIT_CORE, 0)
    pipe = _of_this_thread.pipe = Connection(sys.stdin.fileno())
    with suppress(EOFError, ConnectionError):
        while True:
            # Receiving imports the function's module, which is not the input's doing.
            allow_for(limits.FILE_BYTES)
            pipe.send(pipe.recv()())


def _outcome(characters: int, function: Callable[[], Any]) -> Any:
    allow_for(characters, entries=characters // 50)
    try:
        return function()
    except BadInput as error:
        return BadInput(str(error))
    except SetupError as error:
        return SetupError(str(error))
    except MemoryError:
        return BadInput(_OUT_OF_MEMORY)
    except Exception as error:  # A parser's own fault is of this input alone.
        return BadInput(f"its reader failed ({type(error).__name__}: {first_line(error)[:200]})")


def _limit(kind: int, most: int) -> None:
    # macOS cannot limit memory, and a lower limit that the operator has set cannot be raised.
    with suppress(ValueError, OSError):
        resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _in_a_new_worker(call: _Call) -> Any:
    process, pipe = _worker()
    try:
        return _in_a_worker(call)
    finally:
        pipe.close()
        process.kill()
        process.wait()


def _in_a_worker(call: _Call) -> Any:
    process, pipe = _worker()
    call.process = process
    try:
        if call.is_cancelled:
            return None
        pipe.send(call.function)
        while isinstance(outcome := pipe.recv(), _News) and call.on_news:
            call.on_news(outcome.value)
    except (EOFError, ConnectionError):
        is_slow = process.wait() == -signal.SIGXCPU
        raise BadInput(_OUT_OF_TIME if is_slow else "its reader was killed, or crashed") from None
    finally:
        call.process = None
        if call.is_cancelled:
            # The caller may be about to kill it, and must not do so under the next call.
            process.kill()
            process.wait()
    if isinstance(outcome, BadInput | SetupError):
        raise outcome
    return outcome


def _worker() -> tuple[subprocess.Popen[bytes], Connection]:
    """Each thread has its own, started when it is first needed and again after it has died."""
    worker: tuple[subprocess.Popen[bytes], Connection] | None
    worker = getattr(_of_this_thread, "worker", None)
    if worker is None or worker[0].poll() is not None:
        ours, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _COMMAND],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
                # Ctrl-C is for the command, which then stops its workers in good order.
                start_new_session=True,
            )
        worker = _of_this_thread.worker = process, ours
    return worker
