"""A broadcast's captions, when requests come out of order and senders die."""

import time
from itertools import permutations

import pytest

from claimstream.errors import Conflict
from claimstream.memory.checking import broadcasts
from claimstream.memory.postgres import migrate
from claimstream.memory.postgres.database import open_database
from claimstream.schemas.broadcasts import BroadcastRequest, Caption, Captions
from claimstream.services import broadcasts as caption_requests
from claimstream.settings import Settings
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.memory import BRIDGE, FALSE, TRUE, remember
from tests.support.waiting import eventually


class Sender:
    """Stores captions as a request does, but dies before it has searched them for claims."""

    def __init__(self, database, broadcast_id=None):
        self.database, self.id = database, broadcast_id

    async def start(self, **fields):
        async with self.database.transaction() as connection:
            self.id = (await broadcasts.add(connection, BroadcastRequest(**fields))).broadcast_id
        return self

    async def send(self, number, *texts, **fields):
        given = Captions(captions=[Caption(text=text) for text in texts], number=number, **fields)
        async with self.database.transaction() as connection:
            progress = await broadcasts.lock(connection, self.id)
            await caption_requests.accept(connection, progress, given)

    async def transcript(self):
        async with self.database.transaction() as connection:
            return await broadcasts.transcript(connection, self.id, 0, 200)

    async def texts(self):
        return [line.text for line in (await self.transcript()).lines]

    async def stop_waiting(self, watched_seconds=3_600):
        await caption_requests.stop_waiting(self.database, time.monotonic() - watched_seconds)

    async def wait(self, seconds):
        async with self.database.transaction() as connection:
            for table, column in ("broadcasts", "heard_at"), ("broadcast_requests", "received_at"):
                await connection.execute(
                    f"update {table} set {column} = {column} - '{seconds} s'::interval"
                )


@pytest.fixture
async def sender(database):
    return await Sender(database).start()


async def test_requests_in_any_order_and_sent_twice_give_one_transcript(database):
    requests = [(1, "ADA: The bridge opened"), (2, "in 1974. It is"), (3, "very long")]
    for order in permutations(requests):
        sender = await Sender(database).start()
        for number, text in order:
            for _ in range(2):
                await sender.send(number, text, ended=number == 3)
        transcript = await sender.transcript()
        assert await sender.texts() == ["The bridge opened in 1974.", "It is very long."]
        assert transcript.ended and {line.speaker for line in transcript.lines} == {"ADA"}


async def test_no_sentence_spans_a_missing_request_and_that_is_kept_when_it_comes(sender):
    await sender.send(1, "The bridge opened in")
    await sender.send(3, "1991. Thank you.")
    assert await sender.texts() == []
    await sender.wait(caption_requests.HOLD_SECONDS)
    await sender.stop_waiting()
    assert await sender.texts() == ["The bridge opened in.", "1991.", "Thank you."]
    await sender.send(None, ended=True)
    for _ in range(2):
        await sender.send(2, "1974. It was painted in")
    assert (await sender.texts())[3:] == ["1974.", "It was painted in."]


async def test_the_end_does_not_wait_for_a_missing_request(sender):
    await sender.send(2, "It sank.")
    await sender.send(None, ended=True)
    assert await sender.texts() == ["It sank."]


async def test_numbers_may_rise_by_more_than_one(sender):
    for number, text in (1000, "The bridge"), (1010, "opened in"), (1020, "1974."):
        await sender.send(number, text)
    assert await sender.texts() == ["The bridge opened in 1974."]


async def test_a_number_that_is_used_again_for_other_words_is_refused(sender):
    await sender.send(1, "It sank.")
    with pytest.raises(Conflict, match="number 1 has already been sent"):
        await sender.send(1, "It was raised.")


async def test_a_broadcast_whose_sender_has_gone_ends_and_its_return_reopens_it(sender):
    await sender.send(None, "ADA: It sank")
    await sender.wait(200)
    await sender.send(None)
    await sender.wait(200)
    await sender.stop_waiting()
    assert not (await sender.transcript()).ended
    await sender.wait(200)
    await sender.stop_waiting()
    assert (await sender.transcript()).ended and await sender.texts() == ["It sank."]
    await sender.send(None, "It was raised.", transcribed=True)
    transcript = await sender.transcript()
    assert (transcript.ended, transcript.transcribed) == (False, True)
    assert transcript.lines[1].speaker == "ADA"
    await sender.send(None, ended=True)
    with pytest.raises(Conflict, match="has ended"):
        await sender.send(None, "It sank again.")


async def test_the_installations_own_absence_is_no_senders_silence(sender):
    await sender.send(None, "It sank in")
    await sender.wait(3_600)
    await sender.stop_waiting(watched_seconds=10)
    await sender.send(None, "1974.")
    assert await sender.texts() == ["It sank in 1974."]


async def test_the_lines_of_a_killed_sender_get_their_verdicts(context):
    await remember(context, BRIDGE)
    sender = await Sender(context.database).start(idle_seconds=1)
    await sender.send(None, "Good evening.", FALSE, TRUE.removesuffix("."))
    await sender.wait(400)

    async def is_finished():
        transcript = await sender.transcript()
        return transcript.ended and not any(line.is_checking for line in transcript.lines)

    async with run_stages_if_leader(context):
        await eventually(is_finished)
    lines = (await sender.transcript()).lines
    assert [line.verdict and line.verdict.verdict for line in lines] == [
        None,
        "refuted",
        "supported",
    ]


async def test_a_broadcast_from_before_requests_were_recorded_goes_on(database_url, monkeypatch):
    earlier = {version: script for version, script in migrate.migrations().items() if version <= 18}
    settings = Settings(database_url=database_url)
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "migrations", lambda: earlier)
        async with open_database(settings) as database, database.transaction() as connection:
            await connection.execute(
                """insert into broadcasts (id, title, transcribed, requests, unfinished)
                   values ('old', '', false, 2, '{"text": "It was", "at_seconds": 3}');
                   insert into broadcast_lines values ('old', 1, 'It sank.', 0)"""
            )
    async with open_database(settings) as database:
        sender = Sender(database, "old")
        await sender.send(2, "It was")
        await sender.send(3, "raised.")
        assert await sender.texts() == ["It sank.", "It was raised."]
