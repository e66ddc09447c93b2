"""GDELT's query language and its throttle, as its users report them."""

import pytest

from claimstream.memory.work.backoffs import FIRST_SECONDS
from claimstream.processors.claims.live_search import Search, search_round
from claimstream.rules.evidence.queries import Query
from claimstream.search.engines import Gdelt, gdelt_terms
from claimstream.search.web import RemainingBudget
from tests.support.memory import query


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Xi Jinping visit to Paris", '"Xi Jinping" visit Paris'),
        ("UK EU trade deal", '"UK EU trade" deal'),
        ("Orrowmere joins EU", 'Orrowmere "joins EU"'),
        ("O’Brien resigned", '"O\'Brien" resigned'),
        ("EU", ""),
    ],
)
def test_short_names_and_apostrophes_are_kept_in_phrases(text, terms):
    assert " ".join(gdelt_terms(text)) == terms


@pytest.mark.parametrize("status", [200, 429])
async def test_a_throttle_is_not_retried_and_its_rest_doubles(status, context, site):
    gdelt = Gdelt(site.put("/doc", "Please limit requests to one every 5 seconds", status))
    rests = "select extract(epoch from until - now()) as seconds from backoffs"
    for failures in (1, 2):
        remaining = RemainingBudget("background", 9, 60)
        (outcome,) = await search_round([Search(gdelt, Query("Skerrin"))], remaining, context)
        (rest,) = await query(context.database, rests)
        assert outcome.failed and len(site.requests) == failures
        assert FIRST_SECONDS * failures / 2 < rest["seconds"] <= FIRST_SECONDS * failures
        await query(context.database, "update backoffs set until = now() returning service")
