"""A backup is a zip of the database's dump and any refitted weights."""

import asyncio
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from claimstream.errors import BadInput, SetupError, writing
from claimstream.memory.postgres import locks
from claimstream.memory.postgres.database import Connection, fetch_all, find_database
from claimstream.memory.postgres.embedded import install_postgresql
from claimstream.memory.postgres.migrate import RESTORED, migrate
from claimstream.settings import Settings

DUMP = "database.dump"
WEIGHTS = ".json.gz"

_DUMPING = ("--format=custom", "--no-unlogged-table-data", f"--exclude-table={RESTORED}")
_FUNCTIONS = "wake, wake_relay, words_of, query_of, note_queue_change"
_CONTENT = ("documents", "checks", "claims", "feeds", "users", "webhooks", "watchlists", "sources")


async def back_up(settings: Settings, path: Path) -> None:
    if not settings.database_url and not (settings.home / "postgres").exists():
        raise BadInput(f"there is nothing to back up in {settings.home}")
    async with find_database(settings) as database:
        with writing(path):
            await asyncio.to_thread(_write, database.conninfo, settings.weights, path)


async def restore(settings: Settings, path: Path) -> None:
    with await asyncio.to_thread(_open, path) as backup:
        async with find_database(settings) as database:
            async with database.connection() as connection:
                await _clear(connection)
                await connection.execute(f"create table {RESTORED} ()")
                await connection.commit()
            await asyncio.to_thread(_read, backup, database.conninfo, settings.weights)
            async with database.connection() as connection:
                await migrate(connection)


def _write(conninfo: str, weights: Path, path: Path) -> None:
    with _draft_of(path) as draft, zipfile.ZipFile(draft, "w") as backup:
        with (
            backup.open(DUMP, "w", force_zip64=True) as dump,
            _running("pg_dump", conninfo, *_DUMPING) as (_, output),
        ):
            shutil.copyfileobj(output, dump)
        for file in weights.glob(f"*{WEIGHTS}"):
            backup.write(file, file.name)


@contextmanager
def _draft_of(path: Path) -> Iterator[IO[bytes]]:
    """A file that replaces `path` once it is whole. It holds secrets, so only its owner reads it.

    Where the file system allows, it has no name until then, so that a kill leaves nothing.
    Elsewhere the next backup removes what was left.
    """
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, 0o600)
    except (AttributeError, OSError):
        descriptor = os.open(draft, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
    try:
        with os.fdopen(descriptor, "r+b") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if not os.fstat(descriptor).st_nlink:
                # Naming a folder's descriptor makes Python follow the link, though it is unused.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open(path: Path) -> zipfile.ZipFile:
    try:
        backup = zipfile.ZipFile(path)
        if DUMP in backup.namelist() and backup.testzip() is None:
            return backup
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except (zipfile.BadZipFile, EOFError):
        pass
    raise BadInput(f"{path} is not a whole backup from `claimstream backup`")


def _read(backup: zipfile.ZipFile, conninfo: str, weights: Path) -> None:
    options = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
    # The weights first, so that a memory which has been restored is never without them.
    files = [Path(backup.extract(n, weights)) for n in backup.namelist() if n.endswith(WEIGHTS)]
    try:
        # If it stops reading, its exit status says why.
        with (
            _running("pg_restore", conninfo, *options) as (feed, _),
            suppress(BrokenPipeError),
            feed,
        ):
            shutil.copyfileobj(backup.open(DUMP), feed)
    except SetupError:
        for file in files:
            file.unlink()
        raise


async def _clear(connection: Connection) -> None:
    """Any command leaves an empty schema, which may be newer than the backup's.

    A restore that was killed may have left anything, which nothing has opened since.
    """
    if not await locks.try_lead(connection):
        raise BadInput("claimstream is running on this home: stop it first")
    query = "select tablename from pg_tables where schemaname = current_schema"
    tables = [row["tablename"] for row in await fetch_all(connection, query)]
    ours = {"installation", "postings"} <= set(tables)
    for table in [] if RESTORED in tables else tables:
        rows = sql.SQL("select from {} limit 1").format(sql.Identifier(table))
        if not ours or (table in _CONTENT and await fetch_all(connection, rows)):
            raise BadInput("this memory is not empty: restore into a new home or database")
    for table in tables:
        await connection.execute(sql.SQL("drop table {} cascade").format(sql.Identifier(table)))
    await connection.execute(f"drop function if exists {_FUNCTIONS}")


@contextmanager
def _running(program: str, conninfo: str, *options: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yield its input and output."""
    parts = {name: str(value) for name, value in conninfo_to_dict(conninfo).items()}
    # Other users can read a command line.
    secret = {"PGPASSWORD": parts.pop("password")} if "password" in parts else {}
    command = [str(install_postgresql() / program), *options, "--no-password"]
    command.append(f"--dbname={make_conninfo(**parts)}")
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=errors, env=os.environ | secret
        ) as process:
            assert process.stdin and process.stdout
            yield process.stdin, process.stdout
        if process.returncode:
            errors.seek(0)
            raise SetupError(errors.readline().strip() or f"{program} was stopped")
