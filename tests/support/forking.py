"""Runs a command in a process forked from one that has already imported the libraries.

Importing is most of what a short command costs, and the tests run hundreds. The tests of the demo,
the wheel and MCP still start Python afresh.
"""

import atexit
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

_FORK_SERVER = multiprocessing.get_context("forkserver")
_FORK_SERVER.set_forkserver_preload(["tests.support.preloaded"])
# Only one thread can read a process's exit status, and starting a process reads the others'.
_STATUS_LOCK = threading.Lock()


class ForkedCommand:
    """Has the part of `subprocess.Popen`'s interface that the tests use."""

    def __init__(self, arguments, environment, folder, stdin, stdout, stderr):
        self._arguments = arguments
        given = arguments, environment, folder, stdin, stdout, stderr
        self._process = _FORK_SERVER.Process(target=_run, args=given)
        with _STATUS_LOCK:
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        with _STATUS_LOCK:
            return self._process.exitcode

    def wait(self, timeout=None):
        began = time.monotonic()
        while (status := self.poll()) is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(self._arguments, timeout)
            time.sleep(0.02)
        return status

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(arguments, environment, folder, stdin, stdout, stderr):
    from claimstream.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, path, mode in ((0, stdin, "r"), (1, stdout, "a"), (2, stderr, "a")):
        with path.open(mode) as file:
            os.dup2(file.fileno(), number)
    sys.stdin, sys.argv = os.fdopen(0, closefd=False), ["claimstream", *arguments]
    try:
        main()
    finally:
        # multiprocessing skips these handlers, and one of them sends the last traces.
        atexit._run_exitfuncs()
