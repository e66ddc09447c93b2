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
from claimstream.memory import locks
from claimstream.memory.database import Connection, fetch_all, find_database
from claimstream.memory.embedded import install_postgresql
from claimstream.settings import Settings

DUMP = "database.dump"
WEIGHTS = ".json.gz"

_CONTENT = ("documents", "checks", "claims", "feeds", "users", "webhooks", "watchlists", "sources")
_AFRESH = """
    -- The original may still be running, on the same broker.
    update installation set id = left(md5(gen_random_uuid()::text), 12), runner = null;
    -- Clients hold cursors from after the backup, which must not come to mean other events.
    update event_log set last = last + 1000000000, pruned = last + 1000000000"""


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
                await connection.commit()
            await asyncio.to_thread(_read, backup, database.conninfo, settings.weights)
            async with database.opened(0), database.transaction() as connection:
                await connection.execute(_AFRESH)


def _write(conninfo: str, weights: Path, path: Path) -> None:
    # It holds secrets, so only its owner may read it. A failure leaves the last backup whole.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w") as backup:
            with (
                backup.open(DUMP, "w", force_zip64=True) as dump,
                _running("pg_dump", conninfo, "--format=custom") as (_, output),
            ):
                shutil.copyfileobj(output, dump)
            for file in weights.glob(f"*{WEIGHTS}"):
                backup.write(file, file.name)
        draft.replace(path)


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
    # If it stops reading, its exit status says why.
    with _running("pg_restore", conninfo, *options) as (feed, _), suppress(BrokenPipeError), feed:
        shutil.copyfileobj(backup.open(DUMP), feed)
    for name in backup.namelist():
        if name.endswith(WEIGHTS):
            backup.extract(name, weights)


async def _clear(connection: Connection) -> None:
    """Any command leaves an empty schema behind, which may be newer than the backup's."""
    if not await locks.try_lead(connection):
        raise BadInput("claimstream is running on this home: stop it first")
    query = "select tablename from pg_tables where schemaname = current_schema"
    tables = [row["tablename"] for row in await fetch_all(connection, query)]
    ours = {"installation", "postings"} <= set(tables)
    for table in tables:
        rows = sql.SQL("select from {} limit 1").format(sql.Identifier(table))
        if not ours or (table in _CONTENT and await fetch_all(connection, rows)):
            raise BadInput("this memory is not empty: restore into a new home or database")
    for table in tables:
        await connection.execute(sql.SQL("drop table {} cascade").format(sql.Identifier(table)))
    await connection.execute("drop function if exists wake, wake_relay")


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
