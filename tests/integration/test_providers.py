"""Each provider's client, over HTTP, against the replies that its service documents."""

import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from claimstream.memory.evidence import documents, sources
from claimstream.memory.postgres import installation
from claimstream.memory.work import rate_limits
from claimstream.memory.work.rate_limits import Rate
from claimstream.processors.claims.live_search import Search, search_round
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.desk import SourceSettings
from claimstream.schemas.documents import Document
from claimstream.search import catalogue
from claimstream.search.collecting import id_of
from claimstream.search.provider import Hit, plain
from claimstream.search.web import RemainingBudget
from claimstream.search.wikipedia import Wikipedia
from claimstream.settings import Settings
from tests.support.mediawiki import Wiki
from tests.support.memory import BRIDGE, FALSE, query

KEY = "s3cret-key"
PAGE = f"<html><title>Skerrin Bridge</title><body><p>{BRIDGE.text}</p></body></html>"
RESULTS = {
    "gdelt": lambda url: {
        "articles": [{"url": url, "title": "Bridge", "seendate": "20240102T030405Z"}]
    },
    "newsapi": lambda url: {
        "status": "ok",
        "totalResults": 900,
        "articles": [
            {
                "url": url,
                "title": None,
                "content": "Cut… [+9 chars]",
                "publishedAt": "2024-01-02T03:04:05Z",
            }
        ],
    },
    "searxng": lambda url: {
        "results": [
            7,
            {"url": "javascript:x"},
            {"url": url, "content": "A snippet", "publishedDate": "2024-01-02T03:04:05"},
        ],
        "unresponsive_engines": [["one", "timeout"]],
    },
    "tavily": lambda url: {
        "results": [
            {
                "url": url,
                "title": "Bridge",
                "raw_content": None,
                "published_date": "Tue, 02 Jan 2024 03:04:05 GMT",
            }
        ]
    },
}
EMPTY = {
    "wikipedia": {"batchcomplete": True},
    "wikidata": {"search": [], "success": 1},
    "gdelt": {},
    "searxng": {"results": [], "unresponsive_engines": []},
    "tavily": {"results": []},
    "newsapi": {"status": "ok", "totalResults": 0, "articles": []},
    "google_fact_check": {},
}
SLOW_DOWN, NO_QUOTA, BAD_KEY = "fewer requests", "no quota left", "refused the key"
FAILURES = [
    ("wikipedia", 200, {"error": {"code": "maxlag", "info": "Waiting"}}, SLOW_DOWN),
    ("wikipedia", 429, "Too many requests", SLOW_DOWN),
    ("wikipedia", 200, "<html>Log in to this network</html>", "no usable answer"),
    ("wikipedia", 503, "", "status 503"),
    ("wikidata", 200, {"error": {"code": "ratelimited"}}, SLOW_DOWN),
    ("gdelt", 200, "Please limit requests to one every 5 seconds", SLOW_DOWN),
    ("searxng", 403, "Forbidden", "add json to search.formats"),
    ("searxng", 429, "Too Many Requests", "turn its limiter off"),
    ("tavily", 401, {"detail": {"error": f"Unauthorized: {KEY}"}}, BAD_KEY),
    ("tavily", 432, {"detail": {"error": "Plan limit"}}, NO_QUOTA),
    ("newsapi", 401, {"status": "error", "code": "apiKeyInvalid"}, BAD_KEY),
    ("newsapi", 200, {"status": "error", "code": "apiKeyExhausted"}, NO_QUOTA),
    ("google_fact_check", 400, {"error": {"code": 400, "message": "API key not valid."}}, BAD_KEY),
    ("google_fact_check", 429, {"error": {"status": "RESOURCE_EXHAUSTED"}}, SLOW_DOWN),
]


def as_body(data):
    return (data if isinstance(data, str) else json.dumps(data)).encode()


@pytest.fixture
def search(open_context, database_url, site):
    """Each call has a new context, as a new process on the same installation would."""

    async def searched(name, text="Skerrin Bridge", page=None, remaining=None, **settings):
        settings = {f"{name}_url": site.url("/search"), "search_providers": name} | settings
        settings |= {
            f"{provider}_key": KEY for provider in ("tavily", "newsapi", "google_fact_check")
        }
        async with open_context(database_url=database_url, live_search=True, **settings) as context:
            wanted = Search(context.web.providers[0], Query(text, page=page))
            (outcome,) = await search_round(
                [wanted], remaining or RemainingBudget("interactive", 9, 60), context
            )
        return outcome

    return searched


@pytest.mark.parametrize("name", RESULTS)
async def test_a_pointer_is_followed_to_its_page_and_only_once(name, search, site, database):
    url = site.put("/story", PAGE)
    site.put("/search", as_body(RESULTS[name](url)))

    (found,) = (await search(name)).documents

    assert (found.url, found.text, str(found.published_at.date())) == (
        url,
        BRIDGE.text,
        "2024-01-02",
    )
    assert await query(database, "select text from passages") == [{"text": BRIDGE.text}]
    assert not any(KEY in path for path, _ in site.requests)
    carried = [path for path, headers in site.requests if KEY in str(headers)]
    assert len(carried) == (name in ("newsapi", "tavily")) and "/story" not in carried
    site.requests.clear()
    assert "in memory already" in (await search(name)).summary and not site.requests


@pytest.mark.parametrize("name", EMPTY)
async def test_nothing_found_is_not_a_failure(name, search, site):
    site.put("/search", as_body(EMPTY[name]))
    outcome = await search(name)
    assert (outcome.summary, outcome.failed) == ("nothing found", False)


@pytest.mark.parametrize(("name", "status", "body", "message"), FAILURES)
async def test_a_failure_is_named_and_then_left_alone(name, status, body, message, search, site):
    site.put("/search", as_body(body), status, **{"Retry-After": "40"})
    for text in ("Skerrin Bridge", "Another query"):
        outcome = await search(name, text)
        assert outcome.failed and message in outcome.summary and KEY not in outcome.summary
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("wikipedia", {"error": {"code": "cirrussearch-query-too-long"}}),
        ("gdelt", "The specified phrase is too short."),
    ],
)
async def test_a_refused_query_does_not_put_its_provider_to_rest(name, body, search, site):
    site.put("/search", as_body(body))
    assert "refused the query" in (await search(name)).summary
    await search(name, "Another query")
    assert len(site.requests) == 2


async def test_a_short_throttle_is_waited_out(search, site):
    replies = iter([(429, {"Retry-After": "1"}, b""), (200, {}, b"{}")])
    site.routes["/search"] = lambda _: next(replies)
    assert not (await search("wikipedia")).failed


async def test_wikipedia_is_read_across_continuations_and_then_in_full(search, site):
    whole = f"{BRIDGE.text}\n\n== Tolls ==\nIt is free.\n\n== References ==\nA book."
    pages = {"Skerrin Bridge": whole, "Skerrin": "A town with the Skerrin Bridge."}
    wiki = Wiki(site, pages, extracts_at_once=1)
    settings = {"wikipedia_url": wiki.url, "contact": "desk@almanac.example"}

    opening, other = (await search("wikipedia", **settings)).documents
    (rest,) = (await search("wikipedia", page=opening.id, **settings)).documents

    assert [opening.text, other.title, rest.text] == [
        BRIDGE.text,
        "Skerrin",
        "## Tolls\n\nIt is free.",
    ]
    assert (rest.url, rest.credit) == (opening.url, "Wikipedia, CC BY-SA 4.0")
    assert site.requests[0][1]["User-Agent"].endswith("(desk@almanac.example)")


async def test_wikidata_s_statements_become_sentences(search, site):
    def statement(value, rank="normal", **years):
        qualifiers = {
            name: [{"datavalue": {"value": day(year, 9)}}] for name, year in years.items()
        }
        return {"rank": rank, "mainsnak": {"datavalue": {"value": value}}, "qualifiers": qualifiers}

    def day(text, precision):
        return {"time": f"+{text}{'-00-00' * (len(text) == 4)}T00:00:00Z", "precision": precision}

    claims = {
        "P1082": [
            statement({"amount": "+900", "unit": "1"}, "deprecated"),
            statement({"amount": "+4100", "unit": "1"}, P585="2010"),
            statement({"amount": "+5200", "unit": "1"}, "preferred", P585="2020"),
        ],
        "P2044": [statement({"amount": "+12.5", "unit": "http://www.wikidata.org/entity/Q2"})],
        "P571": [statement(day("1612-03-00", 10)), {"mainsnak": {"snaktype": "somevalue"}}],
        "P17": [statement({"id": "Q3"}, P582="1990"), statement({"id": "Q404"})],
    }
    entities = {
        "Q1": {"labels": {"mul": {"value": "Skerrin"}}, "claims": claims},
        "Q2": {"labels": {"en": {"value": "metre"}}},
        "Q3": {"labels": {"en": {"value": "Norland"}}},
    }

    def reply(request):
        ids = request.query.get("ids", "").split("|")
        data = {
            "entities": {entity_id: entities.get(entity_id, {"missing": ""}) for entity_id in ids}
        }
        hit = {"id": "Q1", "description": "a town", "match": {"text": "Skerrin"}}
        return 200, {}, as_body(data | {"search": [hit], "search-continue": 1})

    site.routes["/search"] = reply
    (found,) = (await search("wikidata", "Skerrin")).documents
    assert found.title == "Skerrin (a town)"
    assert found.text.split("\n\n") == [
        "The population of Skerrin was 5,200 in 2020.",
        "The population of Skerrin was 4,100 in 2010.",
        "The elevation above sea level of Skerrin is 12.5 metre.",
        "The date of founding of Skerrin is March 1612.",
        "The country of Skerrin was Norland until 1990.",
    ]


async def test_of_google_s_fact_checks_only_the_checker_s_own_page_is_kept(search, site, database):
    review = {
        "@type": "ClaimReview",
        "claimReviewed": FALSE,
        "reviewRating": {"alternateName": "False"},
    }
    markup = f'<script type="application/ld+json">{json.dumps(review)}</script></body>'
    url = site.put("/review", PAGE.replace("</body>", markup))
    listed = {
        "text": "Google's wording",
        "claimReview": [{"url": url, "textualRating": "Google's"}],
    }
    pages = {None: {"nextPageToken": "2"}, "2": {"claims": [listed], "nextPageToken": "3"}}
    site.routes["/search"] = lambda request: (
        200,
        {},
        as_body(pages[request.query.get("pageToken")]),
    )

    await search("google_fact_check")

    stored = await query(database, "select text, rating from documents order by shelf")
    assert stored == [{"text": BRIDGE.text, "rating": None}, {"text": FALSE, "rating": "False"}]


async def test_a_result_on_a_private_address_is_not_fetched(search, site):
    site.put("/search", as_body({"results": [{"url": site.put("/story", PAGE)}]}))
    outcome = await search("searxng", allow_private_urls=False)
    assert "1 that could not be read" in outcome.summary and len(site.requests) == 1
    assert outcome.complete and not outcome.failed


async def test_the_operator_s_word_outlasts_a_search(search, site, database):
    results = [{"url": f"https://{name}.example/a", "raw_content": BRIDGE.text} for name in "abc"]
    site.put("/search", as_body({"results": results}))
    async with database.transaction() as connection:
        await sources.update(connection, "a.example", SourceSettings(watch_only=True))
        own = Document(id=id_of(Hit(results[2]["url"], "")), text="The operator's own copy.")
        await documents.add(connection, [own], "background")
    await search("tavily")
    async with database.transaction() as connection:
        assert await documents.withdraw(connection, ["https://b.example/a"])
    await search("tavily", "Another query")
    assert await query(database, "select from passages") == []
    assert await query(database, "select from documents where text = %s", own.text)


async def test_the_budget_bounds_requests_and_time(search, site):
    results = [{"url": site.put(f"/story{number}", PAGE)} for number in range(3)]
    site.put("/search", as_body({"results": results}))
    await search("searxng", remaining=RemainingBudget("interactive", 2, 60))
    assert sum(path.startswith("/story") for path, _ in site.requests) == 1

    site.routes["/search"] = lambda _: (time.sleep(30), (200, {}, b"{}"))[1]
    remaining = RemainingBudget("interactive", 9, 0.3)
    assert "ran out of time" in (await search("wikipedia", remaining=remaining)).summary
    assert remaining.seconds <= 0


async def test_a_rate_limit_holds_across_processes(search, site, monkeypatch):
    monkeypatch.setattr(Wikipedia, "home", site.put("/search", "{}"))
    outcomes = [await search("wikipedia", f"Query {number}") for number in range(11)]
    assert len(site.requests) == 10 and "CLAIMSTREAM_CONTACT" in outcomes[-1].summary
    assert not (await search("wikipedia", contact="desk@almanac.example")).failed


async def test_a_turn_comes_again_when_the_oldest_has_left_the_window(database):
    async with database.transaction() as connection:
        rates = [("one", Rate(2, 500))]
        *taken, refusal = [await rate_limits.take_turn(connection, rates) for _ in range(3)]
        await connection.execute("update calls set at = at - interval '500 s'")
        assert await rate_limits.take_turn(connection, rates) is None
    assert taken == [None, None] and 400 < refusal.wait <= 500


def test_which_providers_are_set_up():
    def names(**values):
        return [provider.name for provider in catalogue.providers(Settings(**values))]

    assert names() == ["wikipedia", "wikidata"]
    assert names(tavily_key="k") == ["wikipedia", "wikidata", "tavily"]
    assert names(search_providers="gdelt", tavily_key="k") == ["gdelt"]


def test_a_claim_holds_no_search_operator():
    assert plain('!!g :de insource:"x" -tax OR 3.5% <b>') == "g de insource x tax or 3.5 b"
    assert len(plain("word " * 200)) <= 280


async def test_wikidata_s_item_must_have_the_very_name(search, site):
    def reply(request):
        hits = [{"id": "Q9", "match": {"text": f"{request.query['search']} Delta"}}]
        return 200, {}, as_body({"search": hits})

    site.routes["/search"] = reply
    assert (await search("wikidata", "The Nile & Co.")).summary == "nothing found"
    asked = [parse_qs(urlsplit(path).query)["search"] for path, _ in site.requests]
    assert asked == [["The Nile & Co."], ["Nile & Co."]]


async def test_wikimedia_s_refusal_is_explained_and_a_stored_contact_ends_it(
    search, site, database, monkeypatch
):
    def reply(request):
        return (200 if "@" in request.headers["User-Agent"] else 403), {}, b"{}"

    site.routes["/search"] = reply
    monkeypatch.setattr(Wikipedia, "home", site.url("/search"))
    assert "set CLAIMSTREAM_CONTACT" in (await search("wikipedia", contact="The Desk")).summary
    async with database.transaction() as connection:
        await installation.save_contact(connection, "desk@almanac.example")
    assert not (await search("wikipedia")).failed


async def test_a_suspended_engine_does_not_put_searxng_to_rest(search, site):
    site.put("/search", as_body({"results": [], "unresponsive_engines": [["a", "Suspended"]]}))
    assert (await search("searxng")).failed and (await search("searxng", "Another query")).failed
    assert len(site.requests) == 2


def test_a_paid_plan_s_limit_can_be_set():
    (provider,) = catalogue.providers(
        Settings(search_providers="newsapi", newsapi_key="k", newsapi_daily_requests=5000)
    )
    assert provider.rate.requests == 5000
