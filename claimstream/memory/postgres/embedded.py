"""A private PostgreSQL inside the home, shared by the processes that use that home.

Each user holds a share of `users.lock`. A keeper process holds `keeper.lock` and runs the server
until it can take `users.lock` for itself. `start.lock` lets one user at a time start things.
"""

import fcntl
import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psycopg
from psycopg.conninfo import make_conninfo

from claimstream.downloads import conda_forge, storage
from claimstream.errors import Outage, SetupError, first_line
from claimstream.limits import MEGABYTE

# A cluster opens only under the major version that made it.
MAJOR_VERSION = 18
START_SECONDS = 120
STOP_SECONDS = 30
LINGER_SECONDS = 5
LEAST_FREE_BYTES = 32 * MEGABYTE
"""Room for two files of the write-ahead log. PostgreSQL stops if it cannot create the next one."""


def install_postgresql() -> Path:
    """Return the folder of PostgreSQL's programs."""
    name = f"postgresql-{MAJOR_VERSION}"
    return conda_forge.install(name, f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8") / "bin"


class EmbeddedPostgres:
    """One process's use of the embedded server. Its methods block, so call them in a thread."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "postgres"
        self._log = self._folder / "server.log"
        self._users: IO[str] | None = None

    def join(self) -> str:
        """Start the server unless it is running, and return how to connect to it."""
        install_postgresql()
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._users = (self._folder / "users.lock").open("a")
            fcntl.flock(self._users, fcntl.LOCK_SH)
        except OSError as error:
            raise self._unusable(error) from error
        self.revive()
        return self._conninfo()

    def revive(self) -> None:
        """Start the server if it is not running, and wait until it answers. Call `join` first.

        A restarted server listens at the same socket, so connection strings stay valid.
        """
        binaries = install_postgresql()
        try:
            with storage.file_lock(self._folder / "start.lock"):
                # A running keeper may be starting the server or exiting, so wait to see which.
                if self._wait_until_ready():
                    return
                self._start(binaries)
                if not self._wait_until_ready():
                    self.require_room()
                    log = self._log.read_text(errors="replace")
                    raise self._not_started(_last_error(log))
        except OSError as error:
            raise self._unusable(error) from error

    def require_room(self) -> None:
        free = shutil.disk_usage(self._folder).free
        if free < LEAST_FREE_BYTES:
            raise Outage(
                f"the disk of the embedded database is full, with {free // MEGABYTE} MB free"
            )

    def _unusable(self, error: OSError) -> SetupError:
        return SetupError(f"cannot use {self._folder.parent}: {error.strerror}")

    def _not_started(self, cause: str) -> SetupError:
        return SetupError(f"the embedded database did not start: {cause} (see {self._log})")

    def leave(self) -> None:
        """Stop using the server. If this was its last user, wait for it to stop."""
        if self._users is None:
            return
        self._users.close()
        self._users = None
        deadline = time.monotonic() + STOP_SECONDS
        while self._has_keeper() and not self._has_users() and time.monotonic() < deadline:
            time.sleep(0.02)

    def _has_keeper(self) -> bool:
        return not _can_lock(self._folder / "keeper.lock", fcntl.LOCK_SH)

    def _has_users(self) -> bool:
        users = self._folder / "users.lock"
        return not _can_lock(users, fcntl.LOCK_EX) and _can_lock(users, fcntl.LOCK_SH)

    def _conninfo(self) -> str:
        socket_folder = (self._folder / "socket").read_text()
        # Every part is given, so that the user's PG* variables cannot redirect the connection.
        return make_conninfo(
            host=socket_folder, hostaddr="", port=5432, user="claimstream", dbname="postgres"
        )

    def _refusal(self) -> str | None:
        """Return why this home's server cannot be reached, or None if it is up.

        The cluster's name is checked because a copied home still names the original's socket.
        """
        try:
            with psycopg.connect(self._conninfo(), connect_timeout=2) as connection:
                name = connection.execute("show cluster_name").fetchone()
        except (FileNotFoundError, psycopg.OperationalError) as error:
            return first_line(error).rpartition("failed: ")[2]
        return None if name == (self._cluster_name(),) else "another server is at its socket"

    def _cluster_name(self) -> str:
        status = self._folder.stat()
        return f"claimstream-{status.st_dev}-{status.st_ino}"

    def _start(self, binaries: Path) -> None:
        with _server_access(self._folder / "cluster") as (cluster, options):
            if not (self._folder / "cluster" / "data").exists():
                self._create(binaries, cluster, options)
            socket_folder = self._socket_folder(options)
            server = [binaries / "postgres", "-D", f"{cluster}/data", "-k", socket_folder]
            server += ["-p", "5432", "-c", "listen_addresses=", "-c", "jit=off"]
            # Room for the vector index of 200,000 passages. Only what is used takes up memory.
            server += ["-c", "shared_buffers=384MB", "-c", "max_connections=250"]
            server += ["-c", f"cluster_name={self._cluster_name()}"]
            keeper = [sys.executable, "-I", Path(__file__).with_name("keeper.py")]
            keeper += [self._folder / "users.lock", socket_folder, json.dumps(options)]
            with (
                (self._folder / "keeper.lock").open("a") as keeper_lock,
                self._log.open("w") as log,
            ):
                fcntl.flock(keeper_lock, fcntl.LOCK_EX)
                subprocess.Popen(
                    [str(part) for part in keeper + server],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    pass_fds=[keeper_lock.fileno(), *options.get("pass_fds", [])],
                    start_new_session=True,
                )

    def _socket_folder(self, options: dict[str, Any]) -> str:
        """Return the folder for the server's socket, making one if need be.

        A folder that a killed keeper left is reused, because other processes still connect there.
        """
        socket_note, prefix = self._folder / "socket", f"{self._cluster_name()}-"
        owner = options.get("user", os.geteuid())
        with suppress(OSError):
            last = Path(socket_note.read_text())
            if last.name.startswith(prefix) and last.lstat().st_uid == owner:
                # The old server removes its socket when it has stopped.
                deadline = time.monotonic() + LINGER_SECONDS
                while any(last.iterdir()) and time.monotonic() < deadline:
                    time.sleep(0.02)
                return str(last)
        # A socket's path is limited to about 100 bytes, which a home can exceed.
        folder = tempfile.mkdtemp(prefix=prefix, dir="/tmp")
        os.chown(folder, owner, options.get("group", -1))
        socket_note.write_text(folder)
        return folder

    def _create(self, binaries: Path, cluster: str, options: dict[str, Any]) -> None:
        # The cluster is built aside and renamed, so that an interrupted start leaves no half of it.
        draft = self._folder / "cluster" / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        command = [str(binaries / "initdb"), "-D", f"{cluster}/draft", "--username=claimstream"]
        command += ["--auth=trust", "--encoding=UTF8", "--locale=C"]
        command += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        result = subprocess.run(command, capture_output=True, text=True, cwd="/", **options)
        if result.returncode:
            raise SetupError(f"cannot create the embedded database: {result.stderr.strip()}")
        draft.rename(draft.with_name("data"))

    def _wait_until_ready(self) -> bool:
        """Return True once the server answers, or False once it has no keeper to run it."""
        began = time.monotonic()
        while refusal := self._refusal():
            if not self._has_keeper():
                return False
            waited = time.monotonic() - began
            if waited > LINGER_SECONDS:
                self.require_room()
            if waited > START_SECONDS:
                # A running server's log may hold old errors, so quote its refusal instead.
                raise self._not_started(refusal)
            time.sleep(0.02)
        return True


def _last_error(log: str) -> str:
    lines = log.splitlines() or ["no reason given"]
    # A connection that is refused while the server starts is logged as FATAL too.
    fatal = (line for line in reversed(lines) if "FATAL" in line or "PANIC" in line)
    return next((line for line in fatal if "the database system is" not in line), lines[-1])


@contextmanager
def _server_access(cluster: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the path by which the server reaches `cluster`, and the options to spawn it with."""
    cluster.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() != 0:
        yield str(cluster), {}
        return
    # PostgreSQL refuses to run as root.
    nobody = pwd.getpwnam("nobody")
    if any(path.stat().st_uid != nobody.pw_uid for path in [cluster, *cluster.iterdir()]):
        for path in [cluster, *cluster.rglob("*")]:
            os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
    options = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    if sys.platform != "linux":
        yield str(cluster), options
        return
    # An open descriptor lets `nobody` reach the cluster even if only root may enter its parents.
    descriptor = os.open(cluster, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}", options | {"pass_fds": [descriptor]}
    finally:
        os.close(descriptor)


def _can_lock(path: Path, mode: int) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except FileNotFoundError:
        pass
    return True
