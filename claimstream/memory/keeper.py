"""Runs the embedded PostgreSQL for as long as any process holds a share of the users' lock.

It is a process of its own so that the server also stops when its last user is killed.
Usage: keeper.py USERS_LOCK SOCKET_FOLDER SPAWN_OPTIONS_JSON COMMAND...
"""

import fcntl
import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path


def main() -> None:
    users_lock, socket_folder, options, *command = sys.argv[1:]
    users = Path(users_lock).open()  # noqa: SIM115 - held until exit, so newcomers wait
    unused = threading.Event()

    def wait_for_last_user() -> None:
        fcntl.flock(users, fcntl.LOCK_EX)
        unused.set()

    threading.Thread(target=wait_for_last_user, daemon=True).start()
    server = subprocess.Popen(command, **json.loads(options))
    restarted = False
    while not unused.wait(0.2):
        status = server.poll()
        if status is None:
            continue
        if status > 0 and not restarted:
            break  # It refused to start, and the process that asked for it will say why.
        restarted = True
        server = subprocess.Popen(command, **json.loads(options))
    server.send_signal(signal.SIGINT)  # PostgreSQL's "fast" shutdown
    server.wait()
    shutil.rmtree(socket_folder, ignore_errors=True)


if __name__ == "__main__":
    main()
