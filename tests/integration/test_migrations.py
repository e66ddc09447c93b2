import asyncio

import pytest

from claimstream.errors import SetupError
from claimstream.memory import migrate
from claimstream.memory.database import open_database
from claimstream.settings import Settings
from tests.support.memory import query


async def versions(url):
    async with open_database(Settings(database_url=url)) as database:
        rows = await query(database, "select version from migrations order by 1")
        return database.installation, [row["version"] for row in rows]


async def test_processes_that_start_together_migrate_once(database_url):
    first, *others = await asyncio.gather(*(versions(database_url) for _ in range(3)))
    assert first[1] == sorted(migrate.migrations())
    assert others == [first, first]


async def test_a_failed_migration_changes_nothing(database_url, monkeypatch):
    before = await versions(database_url)
    later = migrate.migrations() | {9998: b"drop table feeds cascade", 9999: b"select 1 / 0"}
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "migrations", lambda: later)
        with pytest.raises(SetupError, match="division by zero"):
            await versions(database_url)
    assert await versions(database_url) == before


async def test_a_database_from_a_later_release_is_refused(database, database_url):
    await query(database, "insert into migrations values (9999) returning 1")
    with pytest.raises(SetupError, match="upgrade claimstream"):
        await versions(database_url)
