"""From a feed or a claim to a streamed verdict, on both runners."""

import asyncio
import json
import subprocess
import sys

import jsonschema
from websockets.sync.client import connect

from tests.support.kafka import consume, produce
from tests.support.site import ROOT, SAMPLE
from tests.support.waiting import PATIENCE

ALMANAC = (SAMPLE / "almanac" / "atom.xml").read_text()
FROM_FEEDS = {
    "The Gullhaven lighthouse is 41 metres tall.": "supported",
    "The Tessel Point wind farm has 12 turbines.": "supported",
    "The Skerrin Bridge opened in 1991.": "refuted",
    "Lake Vessery is a saltwater lake.": "refuted",
    "A sea serpent swallowed 300 lobster pots in April.": "unverified",
}
CLAIM = "The Skerrin Bridge is a suspension bridge."
FROM_ARTICLE = {
    "The Gullhaven lighthouse was built in 1868.": "supported",
    "The Tessel Point wind farm began generating in 1995.": "refuted",
}
ARTICLE = {
    "title": "A reader's letter",
    "url": "https://letters.example/1",
    "text": f"Is anyone keeping count? {' '.join(FROM_ARTICLE)}",
}


def receive(socket, enough):
    events = []
    while not enough(events):
        events.append(json.loads(socket.recv(PATIENCE)))
    return events


def data_of(kind, events):
    return [event["data"] for event in events if event["type"] == kind]


def labels(verdicts):
    return {verdict["claim"]: verdict["verdict"] for verdict in verdicts}


def assert_quoted(verdicts):
    stances = {"supported": "supports", "refuted": "refutes"}
    for verdict in verdicts:
        if stance := stances.get(verdict["verdict"]):
            best = verdict["evidence"][0]
            assert best["stance"] == stance
            assert all(f"<p>{part}</p>" in ALMANAC for part in best["quote"].split("\n\n"))
            assert best["url"].startswith("https://almanac.example/")


def read_topic(kafka, topic, enough):
    values = asyncio.run(consume(kafka, f"claimstream.{topic}", enough))
    schema = json.loads((ROOT / "docs" / "schemas" / f"claimstream.{topic}.json").read_text())
    for value in values:
        jsonschema.validate(value, schema)
    return values


def test_verdicts_reach_the_client_and_the_topics(kafka, installation, site):
    serve = installation.serve()
    assert installation.json("ingest", site.url("/almanac/atom.xml"))[0]["added"] == 4

    with connect(serve.stream_url, proxy=None) as socket:
        socket.send(json.dumps({"type": "subscribe", "cursor": None, "token": None}))
        assert json.loads(socket.recv(PATIENCE))["type"] == "subscribed"

        installation.json("feeds", "add", site.url("/gazette/rss.xml"))
        installation.json("feeds", "add", site.url("/squall/feed.json"))
        from_feeds = receive(socket, lambda events: len(data_of("report", events)) == 3)

        claim = serve.client.post("/v1/checks", json={"claim": CLAIM})
        article = serve.client.post("/v1/checks", json=ARTICLE)
        assert (claim.status_code, article.status_code) == (202, 202)
        asked = receive(socket, lambda e: len(data_of("verdict", e)) == 3 and data_of("report", e))

    assert labels(data_of("verdict", from_feeds)) == FROM_FEEDS
    reports = {report["title"]: report for report in data_of("report", from_feeds)}
    assert reports["Open day on the north shore"]["grade"] == "A"
    assert reports["What they won't tell you about the island"]["grade"] == "D"
    assert reports["Why summer is overrated"]["rated"] is False

    for_claim = [event for event in asked if event["check_id"] == claim.json()["check_id"]]
    assert labels(data_of("verdict", for_claim)) == {CLAIM: "supported"}
    stages = [progress["stage"] for progress in data_of("check.progress", for_claim)]
    assert stages == ["classify", "retrieve", "reason", "score"]
    (report,) = data_of("report", asked)
    assert labels(report["claims"]) == FROM_ARTICLE
    assert [report["text"][c["start"] : c["end"]] for c in report["claims"]] == list(FROM_ARTICLE)
    assert_quoted(data_of("verdict", from_feeds + asked))
    stored = serve.client.get(f"/v1/checks/{article.json()['check_id']}").json()
    assert (stored["state"], stored["report"]) == ("done", report)

    # What a feed said is evidence now. What a reader submitted is not.
    found = serve.client.get("/v1/search", params={"q": "lobster pots", "limit": 50}).json()
    assert "sea serpent" in found["passages"][0]["text"]
    assert not any("1995" in passage["text"] for passage in found["passages"])

    expected = FROM_FEEDS | FROM_ARTICLE | {CLAIM: "supported"}
    assert labels(installation.json("verdicts")) == expected
    if kafka:
        check_the_topics(kafka, expected, report)

    serve.terminate()
    assert serve.wait(60) == 0
    assert "Traceback" not in serve.log.read_text()


def check_the_topics(kafka, expected, report):
    verdicts = read_topic(kafka, "verdicts", lambda seen: labels(seen).keys() >= expected.keys())
    assert labels(verdicts) == expected
    assert all(verdict["key"] == verdict["claim_id"] for verdict in verdicts)
    assert_quoted(verdicts)
    reports = read_topic(kafka, "reports", lambda seen: len({r["key"] for r in seen}) == 4)
    assert report | {"key": report["article_id"]} in reports
    assert read_topic(kafka, "claims", lambda seen: len({c["claim"] for c in seen}) == 8)
    assert read_topic(kafka, "articles", lambda seen: len({a["key"] for a in seen}) == 4)

    claim = "The Gullhaven lighthouse is made of granite."
    article = {"id": "outside-1", "text": "The Gullhaven lighthouse was built in 1999."}
    asyncio.run(produce(kafka, "claimstream.claims", {"claim": claim}))
    asyncio.run(produce(kafka, "claimstream.articles", article))
    assert labels(read_topic(kafka, "verdicts", lambda s: claim in labels(s)))[claim] == "supported"
    outside = read_topic(kafka, "reports", lambda s: s and s[-1]["key"] == "outside-1")[-1]
    assert labels(outside["claims"]) == {article["text"]: "refuted"}

    example = [sys.executable, ROOT / "examples" / "consume_verdicts.py", kafka]
    with subprocess.Popen(example, stdout=subprocess.PIPE, text=True) as consumer:
        lines = [consumer.stdout.readline() for _ in range(len(expected) + 2)]
        consumer.terminate()
    assert f"supported  {claim!r}\n" in lines
