"""Whatever editors and outlets do, every open claim is in one view, and the counts agree."""

import json
import random
from collections import Counter

import pytest

from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.feeds import item, json_feed
from tests.support.gateway import serving
from tests.support.memory import BRIDGE, check, ingest, query

VIEWS = ("open", "flagged", "reviewed", "dismissed")
LABELS = ("supported", "refuted", "mixed", "unverified")
SENTENCES = [
    *(f"The Skerrin Bridge opened in {year}." for year in (1974, 1981, 1991)),
    "The Skerrin Bridge was opened in 1991.",
    *(f"Acme Motors cut {number} jobs in 2020." for number in (400, 900)),
]
STEPS = 40


class Newsroom:
    """Each public method is one thing that may happen, to claims chosen at random."""

    def __init__(self, client, context, poll, chance):
        self._client, self._context, self._poll, self._chance = client, context, poll, chance
        self.claims = []

    async def _send(self, method, action, body=None):
        path = f"/v1/claims/{self._chance.choice(self.claims)}/{action}"
        answer = await self._client.request(method, path, json=body)
        assert answer.status_code in (200, 204, 409), answer.text

    async def review(self):
        covers = self._chance.choice([None, []])
        body = {"verdict": self._chance.choice(LABELS), "note": "So it is.", "covers": covers}
        await self._send("POST", "review", body)

    async def merge(self):
        await self._client.post(
            "/v1/queue/merge", json={"claim_ids": self._chance.choices(self.claims, k=2)}
        )

    async def split(self):
        await self._send("POST", "split")

    async def dismiss(self):
        await self._send("PUT", "dismissed")

    async def restore(self):
        await self._send("DELETE", "dismissed")

    async def dispute(self):
        await self._send("POST", "dispute", {"note": "Is it?"})

    async def ask(self):
        await check(self._context, self._chance.choice(SENTENCES))

    async def publish_or_edit(self):
        outlet, text = self._chance.randrange(3), self._chance.choice(SENTENCES)
        article = item(1, content_text=text, url=f"https://outlet{outlet}.example/a")
        await self._poll(json_feed(article), path=f"/{outlet}")
        await ingest(self._context)

    async def withdraw(self):
        stored = (await self._client.get("/v1/documents")).json()["documents"]
        if ids := [one["id"] for one in sorted(stored, key=lambda one: one["url"])]:
            await self._client.delete(f"/v1/documents/{self._chance.choice(ids)}")
        await ingest(self._context)

    async def add_evidence(self):
        await ingest(self._context, BRIDGE)


@pytest.mark.parametrize("seed", [0, 2, 3])
async def test_every_open_claim_is_in_exactly_one_view(context, poll, seed):
    async with run_stages_if_leader(context), serving(context) as client:
        chance = random.Random(seed)
        newsroom = Newsroom(client, context, poll, chance)
        actions = [name for name in vars(Newsroom) if not name.startswith("_")]
        done, used = [], set()
        for action in ["ask", "publish_or_edit", *chance.choices(actions, k=STEPS)]:
            done.append(action)
            await getattr(newsroom, action)()
            stored = await query(context.database, "select id from claims order by text, id")
            newsroom.claims = [row["id"] for row in stored]

            lines = (await client.get("/v1/export/jsonl")).text.splitlines()
            exported = {verdict["claim_id"]: verdict for verdict in map(json.loads, lines)}
            placed = [
                (claim_id, view)
                for view in VIEWS
                for row in (await client.get(f"/v1/queue?view={view}")).json()["rows"]
                for claim_id in row["claim_ids"]
            ]
            view_of = dict(placed)
            assert len(view_of) == len(placed) and exported.keys() <= view_of.keys(), done
            for claim_id, verdict in exported.items():
                review, view = verdict["review"], view_of[claim_id]
                if review:
                    assert view != "open" and not (review["flagged"] and view == "reviewed"), done
                else:
                    assert view != "reviewed" or verdict["verdict"] == "supported", done
            used.update(view_of.values())

            charted = Counter()
            for period in (await client.get("/v1/activity")).json():
                charted.update(period["verdicts"])
            assert charted == Counter(verdict["verdict"] for verdict in exported.values()), done
    assert used == set(VIEWS)
