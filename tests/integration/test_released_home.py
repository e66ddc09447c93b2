"""A memory that version 0.1.0 wrote (commit cdb284e, schema 11) opens whole.

`fixtures/schema-11.zip` is that version's own backup of it. It holds a claim that was revised, one
that was reviewed, an article's report, a watchlist's alerts, an editor, refitted weights, and a
document, a claim and an article that were accepted and not yet done.
"""

import zipfile
from pathlib import Path

import pytest

from claimstream.memory.postgres import backups
from claimstream.memory.postgres.database import find_database
from claimstream.settings import Settings
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.gateway import bearer, serving
from tests.support.memory import FALSE, TRUE, query, result
from tests.support.waiting import eventually

BACKUP = Path(__file__).parents[1] / "fixtures" / "schema-11.zip"
SUPPORTED = """select 1 from sightings
               where check_id = 'unfinished-claim' and verdict ->> 'verdict' = 'supported'"""
EDITOR = {"email": "editor@desk.example", "password": "a long enough password"}


async def as_it_was_left(settings, path):
    async with find_database(settings) as database:
        with zipfile.ZipFile(path) as backup:
            backups._read(backup, database.conninfo, settings.weights)


@pytest.mark.parametrize("put_back", [as_it_was_left, backups.restore])
async def test_it_is_whole_and_its_unfinished_work_is_done(
    put_back, open_context, database_url, tmp_path
):
    await put_back(Settings(database_url=database_url, home=tmp_path), BACKUP)
    assert (tmp_path / "weights" / "verdict.json.gz").exists()

    async with (
        open_context(database_url=database_url, home=tmp_path) as context,
        serving(context) as client,
    ):
        client.headers.update(
            bearer((await client.post("/auth/login", json=EDITOR)).json()["token"])
        )
        ids = {r["text"]: r["id"] for r in await query(context.database, "select * from claims")}
        revised, reviewed = [
            (await client.get(f"/v1/claims/{ids[text]}")).json() for text in (FALSE, TRUE)
        ]
        assert [revision["verdict"] for revision in revised["revisions"]] == [
            "refuted",
            "unverified",
        ]
        assert reviewed["revisions"][0]["review"]["note"] == "The almanac is plain."
        assert (await client.get("/v1/alerts")).json()
        (old,) = await query(context.database, "select id from checks where report is not null")
        assert (await client.get(f"/v1/checks/{old['id']}")).json()["report"]["counts"]["refuted"]

        async with run_stages_if_leader(context):
            assert (await result(context, "unfinished-article")).report.claims
            await eventually(lambda: query(context.database, SUPPORTED))
        assert not await query(context.database, "select from dead_letters")
