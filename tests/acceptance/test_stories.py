"""An article is checked against its story as the other outlets' reports arrive."""

import asyncio
import json

from websockets.sync.client import connect

from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, WRONG, as_article
from tests.support.kafka import consume
from tests.support.waiting import PATIENCE


def flagged(report):
    return [said for said in report["sentences"] if said["verdict"] in ("mixed", "refuted")]


def test_a_discrepancy_reaches_a_client_when_the_second_outlet_reports(kafka, installation, site):
    server = installation.serve()
    with connect(server.stream_url, proxy=None) as socket:
        socket.send(json.dumps({"type": "subscribe"}))
        socket.recv(PATIENCE)

        def report_after(outlet, wanted):
            installation.json("feeds", "add", site.url(f"/ferry/{outlet}.json"))
            while True:
                event = json.loads(socket.recv(PATIENCE))
                report = event["data"]
                is_squalls = event["type"] == "report" and report["url"] == SQUALL.url
                if is_squalls and [said["verdict"] for said in flagged(report)] == wanted:
                    return report

        alone = report_after("squall", [])
        disputed = report_after("gazette", ["mixed"])
        refuted = report_after("radio", ["refuted"])

    assert (alone["rated"], alone["not_compared"]) == (
        False,
        "no other report of this event is in memory",
    )
    ((correction, quote),) = [
        (said["correction"], said["evidence"][0]) for said in flagged(disputed)
    ]
    assert SQUALL.text[correction["start"] : correction["end"]] == WRONG
    assert (correction["source_says"], quote["url"]) == (RIGHT, GAZETTE.url)
    assert (refuted["trust_score"] <= 59, flagged(refuted)[0]["independent_sources"]) == (True, 2)

    (story,) = installation.json("stories")
    assert [report["url"] for report in story["reports"]] == [SQUALL.url, GAZETTE.url, RADIO.url]
    assert (story["story_id"], story["independent_sources"]) == (refuted["story_id"], 3)
    (discrepancy,) = story["discrepancies"]
    assert (discrepancy["verdict"], discrepancy["source"]) == ("refuted", "squall.example")
    assert server.client.get(f"/v1/stories/{story['story_id']}").json() == story
    assert server.client.get("/v1/stories").json() == {"stories": [story]}
    assert server.client.get("/v1/stories/none").status_code == 404

    rows = server.client.get("/v1/queue").json()["rows"]
    assert [row for row in rows if "million" in row["claim"]] == rows[:1]
    assert WRONG in rows[0]["claim"] and "3 outlets" in rows[0]["why"]
    if kafka:
        announced = asyncio.run(
            consume(
                kafka,
                "claimstream.stories",
                lambda seen: any(said["independent_sources"] == 3 for said in seen),
            )
        )
        assert {said["key"] for said in announced} == {story["story_id"]}


def test_the_command_line_shows_the_whole_article_with_its_correction(installation):
    evidence = [
        report.model_dump_json(include={"id", "url", "title", "text", "published_at"})
        for report in (GAZETTE, RADIO)
    ]
    (installation.folder / "reports.jsonl").write_text("\n".join(evidence))
    (installation.folder / "article.txt").write_text(as_article(SQUALL).text)
    installation.json("ingest", "reports.jsonl")
    shown = " ".join(installation.run("check", "--article", "article.txt").stdout.split())
    assert f"Where this has “{WRONG}”, gazette.example and radio.example have “{RIGHT}”." in shown
    assert "✓ The new ferry will carry 180 passengers" in shown
    assert "the tea on board" in shown and "1 refuted, 0 mixed" in shown
    assert "2 reports from 2 independent sources" in installation.run("stories").stdout
