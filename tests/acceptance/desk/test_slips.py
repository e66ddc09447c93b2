"""A slip from its arrival to its outlet's correction, as the desk and a stream's client see it."""

import json
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support.feeds import json_feed
from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, WRONG
from tests.support.waiting import eventually

SLIP = SQUALL.text.partition("\n")[0]
ECHO = (
    f"{SLIP}\n\nFares are to stay as they are for two years, and a cafe on the pier may reopen. "
    "Anglers in Gullhaven fear that the new berth will cost them their best spot. "
    "Orrowmere Council has promised them a meeting, at which Norvik will show a model of the boat."
)


def publish(site, report, **changes):
    entry = {"id": report.id, "url": report.url, "title": report.title, "content_text": report.text}
    entry |= {"date_published": report.published_at.isoformat()} | changes
    return site.put(f"/{entry['id']}.json", json_feed(entry))


@asynccontextmanager
async def reports_of(client, url):
    async with connect(str(client.base_url).replace("http", "ws") + "/v1/stream", proxy=None) as ws:
        await ws.send(json.dumps({"type": "subscribe"}))
        await ws.recv()

        async def next_with(wanted):
            event = json.loads(await ws.recv())
            report = event["data"]
            return event["type"] == "report" and report["url"] == url and wanted(report) and report

        yield lambda wanted: eventually(lambda: next_with(wanted))


async def test_a_slip_is_followed_through_a_review_to_its_correction(kafka, running, site):
    async with (
        running(kafka=kafka) as (desk, client, _),
        reports_of(client, SQUALL.url) as next_report,
    ):

        async def row(wanted):
            async def found():
                (story, *_) = (await client.get("/v1/stories")).json()["stories"] or [None]
                return next(filter(wanted, story["discrepancies"]), None) if story else None

            return await eventually(found)

        async def requests(claim_id):
            draft = (await client.get(f"/v1/claims/{claim_id}/draft")).json()
            return [request["source"] for request in draft["correction_requests"]]

        for report in (SQUALL, GAZETTE, RADIO):
            await client.post("/v1/feeds", json={"url": publish(site, report)})
        await next_report(lambda report: report["counts"]["refuted"])
        slip = await row(lambda fact: fact["verdict"] == "refuted")
        assert [(one["says"], one["independent_sources"]) for one in slip["versions"]] == [
            (WRONG, 1),
            (RIGHT, 2),
        ]
        await desk.open("stories")
        await desk.follow(SQUALL.title)
        await desk.sees("squall.example is out of line")
        story_page = desk.tab.url.partition("#/")[2]

        review = {"verdict": "refuted", "note": "The minutes give £5.7 million."}
        await client.post(f"/v1/claims/{slip['claim_id']}/review", json=review)
        assert await requests(slip["claim_id"]) == ["squall.example"]

        publish(site, SQUALL, content_text=SQUALL.text.replace(WRONG, RIGHT))
        mended = await next_report(lambda report: report["edits"])
        (edit,) = mended["edits"]
        assert (edit["was_words"], edit["now_words"], edit["is_noted"]) == (WRONG, RIGHT, False)
        assert (edit["claim_id"], mended["counts"]["refuted"]) == (slip["claim_id"], 0)
        assert (await row(lambda fact: fact["mended_at"]))["edits"] == [edit]
        assert await requests(slip["claim_id"]) == []
        for page in (story_page, "queue?view=reviewed"):
            await desk.open(page)
            await desk.sees("Corrected by squall.example")
            await desk.sees(SLIP.replace(WRONG, RIGHT))

        echo = {"id": "echo", "url": "https://echo.example/ferry", "content_text": ECHO}
        await client.post("/v1/feeds", json={"url": publish(site, SQUALL, **echo)})
        again = await row(lambda fact: fact["source"] == "echo.example")
        assert (again["mended_at"], again["edits"]) == (None, [edit])

        async def is_in_the_queue():
            rows = (await client.get("/v1/queue")).json()["rows"]
            return (rows[0]["claim_id"], rows[0]["is_mended"]) == (again["claim_id"], False)

        await eventually(is_in_the_queue)
        await client.post(f"/v1/claims/{again['claim_id']}/review", json=review)
        assert await requests(again["claim_id"]) == ["echo.example"]
