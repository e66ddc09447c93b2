"""Stories as reports come, change and go, on the real store and models."""

from datetime import timedelta

from claimstream.memory.evidence import documents, stories
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.rules.stories import outline
from claimstream.schemas.documents import Document
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, WRONG, as_article, edited
from tests.support.memory import BRIDGE, after, check, ingest, query, result

STORM = Document(
    id="storm",
    url="https://gazette.example/storm",
    title="Storm fells trees in Vessery Forest",
    published_at=GAZETTE.published_at,
    text=(
        "A storm brought down some 400 pine trees in Vessery Forest overnight, foresters said. "
        "Winds reached 90 miles an hour on the ridge, and two walking trails are closed until the "
        "timber has been cleared. No one was hurt. The Forestry Trust expects the work to take six "
        "weeks, and has asked volunteers to help with replanting in the autumn."
    ),
)


async def all_stories(context):
    async with context.database.transaction() as connection:
        return await stories.latest(connection)


async def following(context, article, owner=OPERATOR):
    """Check it once, and return a function that gives its report as it is by then."""
    async with run_stages_if_leader(context):
        first = await check(context, article, owner=owner)

    async def latest():
        return (await result(context, first.check_id, owner)).report

    return latest


def flagged(report):
    return [
        (claim.verdict, claim.correction.source_says) for claim in report.claims if claim.correction
    ]


async def test_reports_of_one_event_make_a_story_and_nothing_else_joins_it(context):
    next_year = edited(
        RADIO,
        id="again",
        url="https://radio.example/again",
        published_at=RADIO.published_at + timedelta(days=365),
    )
    reference = edited(GAZETTE, id="reference", url="https://en.wikipedia.org/wiki/Orrowmere")
    await ingest(context, SQUALL, STORM, BRIDGE, GAZETTE, next_year, reference)
    found = sorted(story.documents for story in await all_stories(context))
    assert found == [["again"], ["squall", "gazette"], ["storm"]]


async def test_copies_are_one_source_and_do_not_vouch_for_their_original(context):
    copy = edited(GAZETTE, id="copy", url="https://echo.example/ferry")
    await ingest(context, GAZETTE, copy)
    (story,) = await all_stories(context)
    assert (len(story.documents), story.independent_sources) == (2, 1)
    assert flagged(await (await following(context, as_article(SQUALL)))()) == [("mixed", RIGHT)]
    own = await (await following(context, as_article(GAZETTE)))()
    assert (own.counts.supported, own.not_compared) == (0, outline.NO_PEER)


async def test_a_report_follows_corrections_and_withdrawals_in_its_story(context):
    latest = await following(context, as_article(SQUALL))
    assert ((await latest()).story_id, (await latest()).not_compared) == (None, outline.NO_STORY)
    await ingest(context, GAZETTE, RADIO)
    assert flagged(await latest()) == [("refuted", RIGHT)]
    await after(context, documents.withdraw, [RADIO.url])
    assert flagged(await latest()) == [("mixed", RIGHT)]
    await ingest(context, edited(GAZETTE, text=GAZETTE.text.replace(RIGHT, WRONG)))
    report = await latest()
    assert (flagged(report), report.sentences[0].verdict) == ([], "supported")
    assert {claim.verdict for claim in report.claims} <= {"supported", "unverified"}


async def test_a_readers_article_is_compared_with_a_story_and_never_joins_it(context):
    await ingest(context, GAZETTE)
    latest = await following(context, as_article(SQUALL), Owner("ada", private=True))
    await ingest(context, RADIO)
    (story,) = await all_stories(context)
    report = await latest()
    assert (report.story_id, flagged(report)) == (story.story_id, [("refuted", RIGHT)])
    assert (story.documents, story.discrepancies, story.key_facts) == (["gazette", "radio"], [], [])
    assert await query(context.database, "select from documents where text like '%tea on%'") == []


async def test_an_outlet_that_quotes_a_speaker_does_not_show_that_they_are_right(context):
    await ingest(context, GAZETTE, RADIO)
    report = await (await following(context, as_article(SQUALL, min_claims=5)))()
    (boast,) = [claim for claim in report.claims if claim.speaker]
    assert (boast.verdict, boast.explanation) == (
        "unverified",
        "Also quoted by radio.example. That shows it was said, not that it is true.",
    )
    assert report.sentences[-1].verdict == "supported"


async def test_an_article_in_a_language_that_cannot_be_read_says_so(context):
    text = "Le conseil municipal a voté mardi l'achat d'un nouveau ferry électrique. " * 8
    report = await (await following(context, as_article(SQUALL, text=text)))()
    assert (report.rated, report.sentences) == (False, [])
    assert "French" in report.not_checked and "French" in report.not_compared
