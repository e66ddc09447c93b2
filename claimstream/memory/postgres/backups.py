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

_DUMP_OPTIONS = ("--format=custom", "--no-unlogged-table-data", f"--exclude-table={RESTORED}")
_FUNCTIONS = """wake, wake_relay, note_queue_change,
    unaccented, undotted, with_acronyms, stems_of, words_of, query_of"""
_CONTENT_TABLES = (
    "documents",
    "checks",
    "claims",
    "feeds",
    "users",
    "webhooks",
    "watchlists",
    "sources",
)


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
            _running("pg_dump", conninfo, *_DUMP_OPTIONS) as (_, output),
        ):
            shutil.copyfileobj(output, dump)
        for file in weights.glob(f"*{WEIGHTS}"):
            backup.write(file, file.name)


@contextmanager
def _draft_of(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` once it is complete.

    A backup holds secrets, so only its owner may read the file. Where the file system allows, the
    file has no name until it is complete, so a killed backup leaves nothing behind. Elsewhere the
    next backup removes the leftover draft.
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
                # `src_dir_fd` is ignored for an absolute path, but passing it makes Python call
                # linkat, which follows the /proc link to the unnamed file.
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
    # Extract the weights before the dump, so that a restored database is never without them.
    names = [name for name in backup.namelist() if name.endswith(WEIGHTS)]
    files = [Path(backup.extract(name, weights)) for name in names]
    try:
        # A broken pipe means that pg_restore has failed, and `_running` then raises its error.
        with (
            _running("pg_restore", conninfo, *options) as (stdin, _),
            suppress(BrokenPipeError),
            stdin,
        ):
            shutil.copyfileobj(backup.open(DUMP), stdin)
    except SetupError:
        for file in files:
            file.unlink()
        raise


async def _clear(connection: Connection) -> None:
    """Drop the schema before a restore. Raises BadInput if it is in use or holds anything.

    Running any command creates an empty schema, which may be newer than the backup's and so must
    go. If the `RESTORED` table exists, an earlier restore was killed and nothing has opened the
    database since, so whatever it left is dropped too.
    """
    if not await locks.try_lead(connection):
        raise BadInput("claimstream is running on this home: stop it first")
    query = "select tablename from pg_tables where schemaname = current_schema"
    tables = [row["tablename"] for row in await fetch_all(connection, query)]
    is_our_schema = {"installation", "postings"} <= set(tables)
    if RESTORED not in tables:
        for table in tables:
            any_row = sql.SQL("select from {} limit 1").format(sql.Identifier(table))
            if not is_our_schema or (
                table in _CONTENT_TABLES and await fetch_all(connection, any_row)
            ):
                raise BadInput("this memory is not empty: restore into a new home or database")
    for table in tables:
        await connection.execute(sql.SQL("drop table {} cascade").format(sql.Identifier(table)))
    await connection.execute(f"drop function if exists {_FUNCTIONS}")


@contextmanager
def _running(program: str, conninfo: str, *options: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Run a PostgreSQL client program, and yield its stdin and stdout.

    Raises SetupError with the first line of its stderr if it fails.
    """
    parts = {name: str(value) for name, value in conninfo_to_dict(conninfo).items()}
    # The password goes in the environment, because other users can read a command line.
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
