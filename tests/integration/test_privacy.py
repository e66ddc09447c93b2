"""What a reader submits is theirs alone."""

import json

from claimstream.gateway.permissions import RULES
from claimstream.memory.work.events import Owner
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.gateway import configured, serving, signed_in, stream, subscribe
from tests.support.memory import BRIDGE, FALSE, TRUE, check, query, remember
from tests.support.waiting import eventually

SECRET = "The Quillfeather Dam opened in 1962."


async def checked(client, who, **body):
    return (await client.post("/v1/checks?wait=200", json=body, headers=who)).json()


async def all_that_is_shown(client, who, hers):
    """Every route that can be read, with the check's own ids."""
    ids = {"check_id": hers["check_id"], "claim_id": hers["verdicts"][0]["claim_id"]}
    ids |= dict.fromkeys(["story_id", "document_id", "broadcast_id", "table_id"], "none")
    paths = [route[4:] for route in RULES if route.startswith("GET /v1") or route == "GET /metrics"]
    paths = {
        path.replace(":path", "").format(**ids, name=name)
        for path in paths
        for name in ("jsonl", "csv", "claimreview")
    }
    replies = [await client.get(path, params={"q": SECRET}, headers=who) for path in paths]
    replies.append(await client.post("/v1/match", json={"claim": SECRET}, headers=who))
    last = await checked(client, who, claim=FALSE)
    shown = [reply.text for reply in replies]
    async with stream(client, additional_headers=who) as connection:
        await subscribe(connection, cursor=0)
        while last["check_id"] not in shown[-1]:
            shown.append(await connection.recv())
    return " ".join(shown)


async def test_no_one_else_sees_a_readers_work_or_has_it_as_evidence(context):
    await remember(context, BRIDGE)
    ada, bo = [await signed_in(context, name) for name in ("ada", "bo")]
    admin = await signed_in(context, "cy", "admin")
    async with serving(context) as client, run_stages_if_leader(context):
        await checked(client, ada, text=SECRET, url="https://squall.example/dam")
        hers = await checked(client, ada, claim=SECRET)
        assert "Quillfeather" in await all_that_is_shown(client, ada, hers)
        for other in (bo, admin):
            shown = await all_that_is_shown(client, other, hers)
            assert "Quillfeather" not in shown and hers["check_id"] not in shown
            cancelled = await client.delete(f"/v1/checks/{hers['check_id']}", headers=other)
            assert cancelled.status_code == 404
        (again,) = (await checked(client, bo, claim=SECRET))["verdicts"]
        assert again["claim_id"] != hers["verdicts"][0]["claim_id"]
        assert (again["verdict"], again["evidence"]) == ("unverified", [])
        await checked(client, admin, claim=TRUE)
        assert TRUE not in (await client.get("/v1/verdicts", headers=bo)).text


async def test_a_dispute_shows_a_claim_to_the_desk_and_to_no_reader(context):
    ada, bo = [await signed_in(context, name) for name in ("ada", "bo")]
    editor = await signed_in(context, "cy", "editor")
    async with serving(context) as client, run_stages_if_leader(context):
        hers = await checked(client, ada, claim=SECRET)
        path = f"/v1/claims/{hers['verdicts'][0]['claim_id']}"
        for who, status in ((bo, 404), (ada, 204)):
            reply = await client.post(f"{path}/dispute", json={"note": "It did."}, headers=who)
            assert reply.status_code == status
        assert SECRET in (await client.get("/v1/queue", headers=editor)).text
        await client.post(
            f"{path}/review", json={"verdict": "supported", "note": "Yes."}, headers=editor
        )
        assert (await client.get(path, headers=ada)).json()["revisions"][0]["review"][
            "reviewer"
        ] == "cy"
        assert "Quillfeather" not in await all_that_is_shown(client, bo, hers)


async def test_an_anonymous_check_is_reached_only_by_its_id(context):
    async with (
        serving(configured(context, anonymous=True)) as client,
        run_stages_if_leader(context),
    ):
        hers = await checked(client, {}, claim=SECRET)
        assert (await client.get(f"/v1/checks/{hers['check_id']}")).json() == hers
        assert (await client.get("/v1/search", params={"q": SECRET})).json()["claims"] == []


async def test_deleting_an_account_leaves_none_of_its_words(context):
    ada, bo = [await signed_in(context, name) for name in ("ada", "bo")]
    async with serving(context) as client, run_stages_if_leader(context):
        kept = await checked(client, bo, claim=TRUE)
        await checked(client, ada, text=SECRET)
        await checked(client, ada, claim=SECRET)
        assert (await client.delete("/auth/me", headers=ada)).status_code == 204
        assert (await client.get("/auth/me", headers=ada)).status_code == 401
        assert (await client.get(f"/v1/checks/{kept['check_id']}", headers=bo)).json() == kept
    tables = await query(
        context.database, "select tablename from pg_tables where schemaname = 'public'"
    )
    rows = [
        await query(context.database, f"select * from {table['tablename']}") for table in tables
    ]
    stored = json.dumps(rows, default=str)
    assert TRUE in stored and "Quillfeather" not in stored and "ada@" not in stored


async def test_every_readers_copy_of_a_claim_is_revised(context):
    async with run_stages_if_leader(context):
        for n in range(15):
            await check(context, TRUE, owner=Owner(f"reader {n}", private=True))
        await remember(context, BRIDGE)
        await eventually(lambda: query(context.database, "select 1 from verdicts offset 29"))
    assert await query(context.database, "select distinct revision from claims") == [
        {"revision": 2}
    ]
