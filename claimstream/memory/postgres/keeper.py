"""Runs the embedded PostgreSQL for as long as any process holds a share of the users' lock.

It is a process of its own so that the server also stops when its last user is killed.
Usage: keeper.py USERS_LOCK SOCKET_FOLDER SPAWN_OPTIONS_JSON COMMAND...
"""

import ctypes
import fcntl
import json
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

FAST_SHUTDOWN = signal.SIGINT
PR_SET_PDEATHSIG = 1


def stop_with_parent() -> Callable[[], object] | None:
    """Return a `preexec_fn` that stops the server if this process dies. Only Linux has one."""
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, int(FAST_SHUTDOWN))


def main() -> None:
    users_lock, socket_folder, options, *command = sys.argv[1:]
    users = Path(users_lock).open()  # noqa: SIM115 - held until exit, so newcomers wait
    unused = threading.Event()

    def wait_for_last_user() -> None:
        fcntl.flock(users, fcntl.LOCK_EX)
        unused.set()

    start = partial(subprocess.Popen, command, preexec_fn=stop_with_parent(), **json.loads(options))
    threading.Thread(target=wait_for_last_user, daemon=True).start()
    server = start()
    restarted = False
    while not unused.wait(0.2):
        status = server.poll()
        if status is None:
            continue
        if status > 0 and not restarted:
            break  # The server failed to start. The process that wanted it reports the cause.
        restarted = True
        server = start()
    server.send_signal(FAST_SHUTDOWN)
    server.wait()
    # Keep the socket folder while users remain, because they will look for the next server there.
    if unused.is_set():
        shutil.rmtree(socket_folder, ignore_errors=True)


if __name__ == "__main__":
    main()
