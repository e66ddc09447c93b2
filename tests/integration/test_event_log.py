import pytest

from claimstream.errors import BadInput
from claimstream.memory.checking.submissions import submit
from claimstream.memory.work import events
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.schemas.checks import Claim

READER = Owner("reader", private=True)


async def new_check(database, owner=OPERATOR):
    async with database.transaction() as connection:
        return await submit(connection, "test", Claim(claim="Gulls fly."), owner=owner)


async def log(database, check_id, name):
    async with database.transaction() as connection:
        await events.append(connection, check_id, "verdict", {"name": name})
        await events.number(connection)


async def test_an_event_that_commits_late_is_not_skipped(database):
    check_id = await new_check(database)
    stream = events.follow(database, 0, OPERATOR)
    async with database.transaction() as slow:
        await events.append(slow, check_id, "verdict", {"name": "begun first"})
        await log(database, check_id, "committed first")
        first = await anext(stream)
    async with database.transaction() as connection:
        await events.number(connection)
    second = await anext(stream)
    assert (first.cursor, first.data["name"]) == (1, "committed first")
    assert (second.cursor, second.data["name"]) == (2, "begun first")


async def test_private_work_reaches_only_its_owner_and_no_public_topic(database):
    await log(database, await new_check(database, READER), "private")
    async with database.transaction() as connection:
        topics = await (await connection.execute("select topic from outbox")).fetchall()
    assert topics == [{"topic": "claims.interactive"}]
    await log(database, await new_check(database), "public")
    assert (await anext(events.follow(database, 0, OPERATOR))).data["name"] == "public"
    assert (await anext(events.follow(database, 0, READER))).data["name"] == "private"


async def test_a_cursor_resumes_without_a_gap_or_is_refused(database):
    check_id = await new_check(database)
    for name in "abc":
        await log(database, check_id, name)
    async with database.transaction() as connection:
        await connection.execute("update event_log set pruned = 1")
        assert [await events.resolve(connection, cursor) for cursor in (None, 1, 3)] == [3, 1, 3]
        with pytest.raises(BadInput, match="too old"):
            await events.resolve(connection, 0)
        with pytest.raises(BadInput, match="not from this log"):
            await events.resolve(connection, 4)
