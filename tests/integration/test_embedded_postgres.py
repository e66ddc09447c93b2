import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from claimstream.memory.postgres.database import fetch_one, open_database
from claimstream.settings import Settings
from tests.support.installation import Installation
from tests.support.waiting import until


def watching(installation):
    process = installation.start("watch")
    until(lambda: "Watching" in process.log.read_text() or process.poll() is not None, "watch")
    assert process.poll() is None, process.log.read_text()
    return process


def test_the_server_stops_with_its_last_user(installation):
    first, second = watching(installation), watching(installation)
    server = installation.database_server()
    assert server.uids().real != 0
    assert server.net_connections("inet") == []
    socket_folder = Path((installation.home / "postgres" / "socket").read_text())

    first.terminate()
    first.wait()
    assert server.is_running()
    second.terminate()
    second.wait()
    assert not server.is_running()
    assert not socket_folder.exists()


def test_the_server_stops_when_its_last_user_is_killed(installation):
    process = watching(installation)
    server = installation.database_server()
    process.kill()
    until(lambda: not server.is_running(), "the server to stop")


def test_a_killed_server_comes_back(installation):
    with installation.sql():
        server = installation.database_server()
        server.kill()
    assert installation.json("feeds", "list") == []


def test_the_server_starts_although_its_last_keeper_has_not_yet_exited(installation):
    with installation.sql():
        pass
    with (installation.home / "postgres" / "keeper.lock").open() as keeper_lock:
        fcntl.flock(keeper_lock, fcntl.LOCK_EX)
        threading.Timer(1, keeper_lock.close).start()
        with installation.sql() as sql:
            assert sql.execute("select 1").fetchall() == [(1,)]


def test_simultaneous_first_starts_share_one_server(installation):
    commands = [installation.start("feeds", "list") for _ in range(4)]
    assert [command.wait(240) for command in commands] == [0] * 4
    assert installation.database_server() is None


def test_a_home_may_be_long_odd_and_copied(tmp_path, site):
    folder = tmp_path / ('it\'s a "long" naïve name ' * 6).strip()
    with Installation(folder) as original, Installation(tmp_path / "copy") as copy:
        original.json("feeds", "add", site.url("/squall/feed.json"))
        shutil.copytree(original.home, copy.home)
        assert len(copy.json("feeds", "list")) == 1


def test_an_ordinary_user_can_run_it(tmp_path):
    prefix = ["unshare", "--user", "--map-user=65534"] if os.geteuid() == 0 else []
    if prefix and (not shutil.which("unshare") or subprocess.call([*prefix, "true"])):
        pytest.skip("root cannot pose as an ordinary user here")
    with Installation(tmp_path, [*prefix, sys.executable, "-m", "claimstream"]) as installation:
        (database,) = installation.json("doctor", "database")
    assert database["ok"] is True


async def test_a_prepared_statement_recovers_from_a_changed_table(tmp_path):
    async def columns():
        with suppress(psycopg.errors.FeatureNotSupported):
            async with database.autocommit() as connection:
                return len(await fetch_one(connection, "select * from event_log"))

    async with open_database(Settings(home=tmp_path)) as database:
        (before,) = {await columns() for _ in range(30)}
        async with database.connection() as other:
            await other.execute("alter table event_log add later integer")
            await other.commit()
        answers = [await columns() for _ in range(30)]
    assert answers[0] is None and answers[-1] == before + 1


@pytest.mark.parametrize("turns", range(6))
async def test_a_task_cancelled_as_it_gets_a_connection_stops(database_url, turns):
    async def work():
        async with database.transaction():
            await asyncio.sleep(2)

    settings = Settings(database_url=database_url, database_connections=2)
    async with open_database(settings) as database, database.transaction():
        async with database.transaction():
            waiting = asyncio.create_task(work())
            await asyncio.sleep(0.05)
        # The hand-over takes a few turns of the event loop, and any of them may bring the signal.
        for _ in range(turns):
            await asyncio.sleep(0)
        waiting.cancel()
        await asyncio.wait([waiting])
    assert waiting.cancelled()
