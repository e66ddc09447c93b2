"""A verdict follows a feed's article, and then its correction, on both runners."""

import asyncio
import json

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from websockets.sync.client import connect

from tests.support.feeds import item, json_feed
from tests.support.kafka import admin_client, consume
from tests.support.memory import BRIDGE, FALSE, TRUE
from tests.support.waiting import PATIENCE, until

LATEST = "claimstream.latest-verdicts"


async def cleanup_policy(address):
    async with admin_client(address) as admin:
        wanted = ConfigResource(ConfigResourceType.TOPIC, LATEST, {"cleanup.policy": None})
        (response,) = await admin.describe_configs([wanted])
    return response.resources[0][4][0][1]


def test_a_revision_reaches_the_asker_the_webhook_and_the_topics(kafka, installation, site):
    posted = []
    site.routes["/hook"] = lambda request: (
        posted.append(json.loads(request.body)),
        (204, {}, b""),
    )[1]
    server = installation.serve()
    installation.json("webhooks", "add", site.url("/hook"))
    installation.json("feeds", "add", site.put("/feed", json_feed()), "--every", 1)

    with connect(server.stream_url, proxy=None) as socket:
        socket.send(json.dumps({"type": "subscribe"}))
        socket.recv(PATIENCE)
        check_id = server.client.post("/v1/checks", json={"claim": TRUE}).json()["check_id"]

        def next_verdict():
            while True:
                event = json.loads(socket.recv(PATIENCE))
                if (event["type"], event["check_id"]) == ("verdict", check_id):
                    return event["data"]

        heard = [next_verdict()]
        for text in (BRIDGE.text, FALSE):
            site.put("/feed", json_feed(item(1, content_text=text, url=BRIDGE.url)))
            heard.append(next_verdict())

    assert [
        (verdict["verdict"], verdict["change"] and verdict["change"]["cause"]) for verdict in heard
    ] == [
        ("unverified", None),
        ("supported", "new_evidence"),
        ("refuted", "correction"),
    ]
    assert heard[2]["change"]["sources"][0]["url"] == BRIDGE.url

    def ours(verdicts):
        return [verdict["revision"] for verdict in verdicts if verdict["claim"] == TRUE]

    until(lambda: ours(delivery["data"] for delivery in posted) == [1, 2, 3], "the webhook")
    if kafka:
        for topic in ("claimstream.verdicts", LATEST):
            values = asyncio.run(consume(kafka, topic, lambda values: 3 in ours(values)))
            assert {value["key"] for value in values if value["claim"] == TRUE} == {
                heard[0]["claim_id"]
            }
        assert asyncio.run(cleanup_policy(kafka)) == "compact"
