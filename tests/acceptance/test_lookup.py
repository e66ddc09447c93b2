"""Value lookup, through memory, on model-labelled cases."""

import json
import tomllib
from pathlib import Path

import pytest

from claimstream.schemas.documents import Document
from claimstream.schemas.lookups import LookupRequest
from claimstream.services.lookup import lookup
from tests.support.gateway import serving
from tests.support.mediawiki import Wiki
from tests.support.memory import remember

KNOWN_FAILURES = {
    "lookups.toml": {"Brisewood Arena"},
    "lookups-held-out.toml": {"Lindqvarn Concert Hall", "Mount Keldarra"},
}
"""The entities for which lookup is known to give a wrong value, by file."""


@pytest.mark.parametrize("name", ["lookups.toml", "lookups-held-out.toml"])
async def test_only_the_known_cases_are_wrong_and_none_of_those_is_trusted(name, context):
    cases = tomllib.loads(Path(__file__).with_name(name).read_text())["case"]
    pages = [source for case in cases for source in case["sources"]]
    await remember(context, *(Document(id=str(n), **page) for n, page in enumerate(pages)))

    wrong = {}
    for case in cases:
        found = await lookup(LookupRequest(**case), context)
        if found.value != (pytest.approx(case["value"], rel=0.02) if "value" in case else None):
            wrong[case["entity"]] = found.value, found.trust_score

    print(f"{len(cases) - len(wrong)} of {len(cases)} right; wrong: {wrong}")
    assert len(cases) >= 40 and wrong.keys() <= KNOWN_FAILURES[name]
    assert all(trust <= 0.4 for _, trust in wrong.values())


async def test_it_searches_on_while_trust_is_low(open_context, database_url, site):
    wiki = Wiki(site, {"Korvin K5": "The Korvin K5 is a computer.\n\n== Size ==\nIt weighs 46 g."})
    shop = {
        "url": "https://shop.example/k5",
        "title": "Korvin K5",
        "raw_content": "Weight: 1.62 oz",
    }
    site.put("/search", json.dumps({"results": [shop]}))
    settings = {"search_providers": "wikipedia,tavily", "wikipedia_url": wiki.url}
    settings |= {"tavily_url": site.url("/search"), "tavily_key": "k", "live_search": True}
    asked = {"entity": "Korvin K5", "attribute": "weight in grams"}

    async with (
        open_context(database_url=database_url, **settings) as context,
        serving(context) as client,
    ):
        found = (await client.post("/api/verify", json=asked)).json()
        site.requests.clear()
        again = (await client.post("/api/verify", json=asked)).json()
        refused = await client.post("/api/verify", json=asked | {"attribute": "weight in blips"})

    assert (found["value"], found["unit"], found["trace"][-1]["round"]) == (46, "g", 2)
    assert found["trust_score"] > 0.7 and len(found["sources"]) == 2
    assert again["sources"] == found["sources"] and not site.requests
    assert refused.status_code == 422 and "blips" in refused.json()["detail"]
