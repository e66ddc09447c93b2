"""The research stage, with real models, from an empty memory."""

import json
import threading

import pytest

from claimstream.memory.checking import checks
from claimstream.memory.postgres import installation
from claimstream.rules.evidence.queries import queries
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.mediawiki import PATH, Wiki
from tests.support.memory import BRIDGE, FALSE, TRUE, ask, check, query, remember, result
from tests.support.prose import parsed
from tests.support.site import free_port
from tests.support.waiting import PATIENCE, eventually

TOLL = "The Skerrin Bridge has been free of tolls since 1988."
UNKNOWN = "The Varn Lighthouse is painted green."
PAGES = {
    "Skerrin Bridge": f"{BRIDGE.text}\n\n== Tolls ==\n{TOLL}",
    "Orrel Dam": "The Orrel Dam is a concrete dam on the Tay, finished in 1961.",
}


@pytest.fixture
def wiki(site):
    return Wiki(site, PAGES)


@pytest.fixture
def settings():
    return {}


@pytest.fixture
async def context(open_context, database_url, servers, wiki, settings):
    usual = {"live_search": True, "wikipedia_url": wiki.url, "wikidata_url": wiki.url}
    async with open_context(database_url=database_url, kafka=servers, **usual | settings) as opened:
        yield opened


async def verdict_on(context, claim, **options):
    (verdict,) = (await check(context, claim, **options)).verdicts
    return verdict


async def settled(context):
    async with context.database.transaction() as connection:
        return not await installation.pending(connection)


async def test_a_first_claim_is_looked_up_once_and_its_steps_are_streamed_and_kept(context, wiki):
    async with run_stages_if_leader(context):
        first = await verdict_on(context, FALSE)
        again = await verdict_on(context, FALSE)
        other = await verdict_on(context, TRUE)
        await eventually(lambda: settled(context))

    assert (first.verdict, other.verdict, first.degraded) == ("refuted", "supported", [])
    quoted = first.evidence[0]
    assert (quoted.quote, quoted.credit) == (BRIDGE.text, "Wikipedia, CC BY-SA 4.0")
    assert [step.action for step in first.trace] == ["plan", "search", "read", "stop"]
    assert first.trace[1].urls == [quoted.url] == ["https://en.wikipedia.org/wiki/Skerrin_Bridge"]
    assert again == first and first.revision == 1 and len(wiki.queries) == 1
    logged = await query(
        context.database, "select data from events where data ? 'step' order by id"
    )
    assert [row["data"]["step"] for row in logged] == [dict(step) for step in first.trace]


async def test_it_reads_further_when_the_opening_is_not_enough(context, wiki):
    async with run_stages_if_leader(context):
        verdict = await verdict_on(context, "The Skerrin Bridge has had no tolls since 1988.")
    assert (verdict.verdict, verdict.evidence[0].quote) == ("supported", TOLL)
    assert verdict.trace[-1].round == 2


@pytest.mark.parametrize("settings", [{"search_requests": 2}])
async def test_a_fruitless_search_keeps_to_its_budget_and_is_not_repeated(context, wiki):
    async with run_stages_if_leader(context):
        first = await verdict_on(context, UNKNOWN)
        await remember(context, BRIDGE)
        again = await verdict_on(context, UNKNOWN)
    assert (first.verdict, first.degraded, len(wiki.queries)) == ("unverified", [], 2)
    assert "did not decide it" in first.explanation and again.trace == first.trace


async def test_an_outage_is_not_a_finding_and_the_search_is_made_when_it_ends(context, wiki, site):
    working = site.routes[PATH]
    site.put(PATH, "", 503)
    async with run_stages_if_leader(context):
        down = await verdict_on(context, UNKNOWN)
        later = await verdict_on(context, FALSE)
        assert len(site.requests) == 2
        site.routes[PATH] = working
        await query(context.database, "update backoffs set until = now() returning service")
        back = await verdict_on(context, UNKNOWN)

    assert down.degraded == later.degraded == ["wikipedia", "wikidata"]
    assert down.explanation.endswith("Could not search wikipedia and wikidata.")
    assert (back.degraded, back.revision) == ([], 2) and "Could not" not in back.explanation


async def test_with_no_network_memory_still_answers(open_context, database_url):
    nowhere = f"http://127.0.0.1:{free_port()}/"
    settings = {"live_search": True, "wikipedia_url": nowhere, "wikidata_url": nowhere}
    async with (
        open_context(database_url=database_url, **settings) as context,
        run_stages_if_leader(context),
    ):
        await remember(context, BRIDGE)
        known, unknown = await verdict_on(context, TRUE), await verdict_on(context, UNKNOWN)
    assert (known.verdict, known.trace) == ("supported", [])
    assert "connection was refused" in unknown.trace[1].summary


async def test_a_slow_search_holds_up_no_other(kafka, context, site):
    answer, arrived, release = site.routes[PATH], threading.Event(), threading.Event()

    def stalling(request):
        if "Skerrin" in request.query.get("gsrsearch", ""):
            arrived.set()
            release.wait(PATIENCE)
        return answer(request)

    async def has_arrived():
        return arrived.is_set()

    site.routes[PATH] = stalling
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(context.web.providers[0]), "seconds", PATIENCE)
        patch.setitem(context.settings.__dict__, "search_seconds", PATIENCE)
        async with run_stages_if_leader(context):
            slow = await ask(context, FALSE)
            await eventually(has_arrived)
            quick = await verdict_on(context, "The Orrel Dam was finished in 1961.")
            release.set()
            (late,) = (await result(context, slow)).verdicts
    assert (quick.verdict, late.verdict, late.degraded) == ("supported", "refuted", [])


@pytest.mark.parametrize(("settings", "requests"), [({}, 0), ({"background_search": True}, 1)])
async def test_a_producer_s_claim_gets_one_round_and_only_if_asked(context, wiki, requests):
    async with run_stages_if_leader(context):
        await verdict_on(context, UNKNOWN, origin="topic", lane="background")
        assert len(wiki.queries) == requests
        await verdict_on(context, UNKNOWN)
    assert len(wiki.queries) > 1


async def test_a_revisit_never_searches(context, wiki):
    async with run_stages_if_leader(context):
        first = await verdict_on(context, UNKNOWN)
        await query(context.database, "delete from searches returning id")
        await query(context.database, "update claims set research = null returning id")
        wiki.queries.clear()
        await remember(context, Document(id="varn", text="The Varn Lighthouse stands on a reef."))
        await eventually(lambda: settled(context))
    (row,) = await query(context.database, "select evidence_mark from claims")
    assert first.trace and row["evidence_mark"] > 0 and wiki.queries == []


async def test_a_cancelled_check_searches_no_further(context, site, wiki):
    answer, arrived, release = site.routes[PATH], threading.Event(), threading.Event()
    site.routes[PATH] = lambda r: (arrived.set(), release.wait(PATIENCE), answer(r))[2]

    async def has_arrived():
        return arrived.is_set()

    async with run_stages_if_leader(context):
        check_id = await ask(context, UNKNOWN)
        await eventually(has_arrived)
        async with context.database.transaction() as connection:
            await checks.cancel(connection, check_id)
        release.set()
        await verdict_on(context, TRUE)
    assert sum("Varn" in json.dumps(parameters) for parameters in wiki.queries) == 1


async def test_the_article_being_checked_is_not_taken_as_evidence(open_context, database_url, site):
    url = "https://gazette.example/story"
    site.put("/search", json.dumps({"results": [{"url": url, "raw_content": FALSE}]}))
    settings = {"search_providers": "tavily", "tavily_key": "k", "tavily_url": site.url("/search")}
    async with (
        open_context(database_url=database_url, live_search=True, **settings) as context,
        run_stages_if_leader(context),
    ):
        (verdict,) = (await check(context, Article(url=url, text=FALSE))).verdicts
        assert await query(context.database, "select from documents") == []
    assert site.requests and verdict.verdict == "unverified"


@pytest.mark.parametrize(
    ("claim", "first"),
    [
        (FALSE, "The Skerrin Bridge"),
        ("Harbour of Lights: The Return was filmed in Norland.", "Harbour of Lights: The Return"),
        ("Norland's exports fell by 4% in 2020.", "Norland"),
        ("There are 300 lakes in Norland.", "Norland"),
        ("vaccines cause baldness", "vaccines"),
    ],
)
def test_an_encyclopedia_is_first_asked_for_the_subject(claim, first):
    assert queries("encyclopedia", parsed(claim), "en")[0].text == first


def test_news_is_not_asked_for_the_figure_that_may_be_false():
    assert queries("news", parsed(FALSE), "en")[0].text == "Skerrin Bridge opened"


def test_an_acronym_that_spells_a_small_word_is_still_searched_for():
    (query, *_) = queries("news", parsed("The WHO sent doctors to the US in 2020."), "en")
    assert {"WHO", "US"} <= set(query.text.split())
