"""Stories as reports come, change and go, on the real store and models."""

from datetime import timedelta

import pytest

from claimstream.memory.checking import comparisons
from claimstream.memory.evidence import documents, erasure, stories, story_reports
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.rules.stories import outline
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.training.audits import NewsArticle
from claimstream.training.discrepancies import all_stories, feed
from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, WRONG, as_article, edited
from tests.support.gateway import serving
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


async def by_feed(context, *reports):
    async with run_stages_if_leader(context):
        for report in reports:
            await feed(NewsArticle(**dict(report)), context)
    return await all_stories(context)


async def queue_rows(context):
    async with serving(context) as client:
        return (await client.get("/v1/queue")).json()["rows"]


def versions(fact):
    return [(version.says, version.documents) for version in fact.versions]


BLAST = {
    "a": (
        "An explosion at the Tessel cannery in Gullhaven injured {} workers on Monday.",
        "The cannery has {} employees, most of whom pack herring for export.",
        "Smoke hung over the quay until dusk, and neighbours brought blankets and soup to the gate "
        "while inspectors from the mainland waited for the afternoon ferry to sail.",
    ),
    "b": (
        "On Monday, {} workers were injured by an explosion at Gullhaven's Tessel cannery.",
        "Herring is the main trade of the cannery, which has {} employees.",
        "A boiler is thought to have failed, although nobody will be allowed inside until "
        "engineers have propped up what is left of the roof over the packing hall.",
    ),
    "c": (
        "Gullhaven's Tessel cannery was hit by an explosion on Monday that injured {} workers.",
        "With {} employees, the cannery is the island's largest herring packer.",
        "Windows were broken two streets away, the school sent its pupils home early, and the "
        "harbour stayed shut to all boats for the rest of the afternoon.",
    ),
}


def hurt(name, day, injured, employees=310):
    return Document(
        id=name,
        url=f"https://{name}.example/blast",
        title="Explosion at the Tessel cannery",
        text="\n\n".join(BLAST[name]).format(injured, employees),
        published_at=GAZETTE.published_at + timedelta(days=day),
    )


async def test_two_slips_in_a_story_are_two_rows_in_the_table_and_in_the_queue(context):
    (story,) = await by_feed(context, hurt("a", 0, 14), hurt("b", 0, 14, 130), hurt("c", 0, 41))
    assert sorted(map(versions, story.discrepancies)) == [
        [("130", ["b"]), ("310", ["a", "c"])],
        [("41", ["c"]), ("14", ["a", "b"])],
    ]
    alarms = {row["claim_id"] for row in (await queue_rows(context))[:2]}
    assert alarms == {fact.claim_id for fact in story.discrepancies}


async def test_a_toll_that_rises_is_a_timeline_and_no_discrepancy(context):
    (story,) = await by_feed(context, hurt("b", 1, 9), hurt("a", 0, 3), hurt("c", 2, 14))
    assert story.discrepancies == []
    assert list(map(versions, story.updates)) == [[("3", ["a"]), ("9", ["b"]), ("14", ["c"])]]


async def test_a_fact_is_credited_to_the_first_report_in_any_wording(context):
    vote = edited(SQUALL, text=f"{SQUALL.text}\n\nCouncillors backed the ferry by 9 votes to 2.")
    (story,) = await by_feed(context, GAZETTE, vote)
    (fact, *_) = [fact for fact in story.key_facts if " to 2" in fact.claim]
    assert fact.first_reported_by.document_id == "squall"


async def test_a_slip_that_its_outlet_mends_unreviewed_stays_as_corrected(context):
    note = "\n\nCorrection: an earlier version gave the wrong price."
    mended = edited(SQUALL, text=SQUALL.text.replace(WRONG, RIGHT) + note)
    (story,) = await by_feed(context, SQUALL, GAZETTE, RADIO, mended)
    (fact,) = story.discrepancies
    assert (fact.source, fact.mended_at) == ("squall.example", story.edits[0].edited_at)
    (row,) = [row for row in await queue_rows(context) if row["is_mended"]]
    assert [(one["now_words"], one["is_noted"]) for one in row["edits"]] == [(RIGHT, True)]

    (story,) = await by_feed(context, SQUALL)
    assert [(fact.mended_at, fact.edits) for fact in story.discrepancies] == [(None, [])]


async def test_a_watchlist_follows_the_edits_that_have_no_note(context):
    async with serving(context) as client:
        await by_feed(context, GAZETTE, RADIO)
        assert (await client.post("/v1/watchlists", json={"kind": "words"})).status_code == 422
        for words in (None, "radio.example", "lighthouse"):
            await client.post("/v1/watchlists", json={"kind": "edits", "query": words})
        noted = RADIO.text.replace("180", "160") + "\n\nThis article was corrected on Thursday."
        async with run_stages_if_leader(context):
            for report in (
                edited(GAZETTE, text=GAZETTE.text.replace("three hours", "two hours")),
                edited(RADIO, text=noted),
            ):
                await feed(NewsArticle(**dict(report)), context)
        (alert,) = (await client.get("/v1/alerts")).json()
    assert [(one["was_words"], one["now_words"]) for one in alert["edits"]] == [
        ("three hours", "two hours")
    ]


async def test_erasing_an_article_erases_its_edits(context):
    await by_feed(context, GAZETTE, edited(GAZETTE, text=GAZETTE.text.replace("1988", "1989")))
    assert len(await query(context.database, "select from edits")) == 1
    await after(context, erasure.erase_documents, [GAZETTE.id])
    assert await query(context.database, "select from edits") == []


@pytest.mark.parametrize(
    ("original", "altered"), [("180 people", "480 people"), ("biggest", "silliest")]
)
async def test_a_pasted_copy_that_has_been_altered_is_set_against_its_original(
    context, original, altered
):
    await ingest(context, RADIO)
    text = RADIO.text.replace(original, altered)
    report = await (await following(context, Article(text=text)))()
    (said,) = [said for said in report.sentences if said.correction]
    assert altered.split()[0] in text[said.correction.start : said.correction.end]
    assert original.split()[0] in said.correction.source_says
    assert said.explanation.endswith("This is otherwise a copy of that report.")
    assert (report.compared_with, report.counts.supported) == (["radio.example"], 0)


async def test_a_pasted_copy_with_no_fact_altered_is_not_compared(context):
    await ingest(context, RADIO)
    report = await (await following(context, Article(text=f"{RADIO.text} Share this.")))()
    assert (report.not_compared, report.compared_with) == (outline.NO_PEER, [])


async def test_an_editor_moves_a_report_and_its_slip_goes_with_it(context):
    (story,) = await by_feed(context, SQUALL, GAZETTE, RADIO)
    async with serving(context) as client:

        async def move(**request):
            moved = await client.post("/v1/stories/move", json=request)
            await ingest(context)
            return moved

        assert (await move(document_id="squall", story_id="none")).status_code == 404
        assert (await move(document_id="squall")).json()["documents"] == ["squall"]
        assert [one.discrepancies for one in await all_stories(context)] == [[], []]
        await move(document_id="squall", story_id=story.story_id)
    (again,) = await all_stories(context)
    assert [fact.source for fact in again.discrepancies] == ["squall.example"]


async def test_a_report_that_fits_two_like_stories_merges_them_and_both_ids_last(context):
    await ingest(context, GAZETTE, SQUALL)
    (first,) = await all_stories(context)
    await after(context, story_reports.move, "squall", "second")
    await query(context.database, "update stories set is_arranged = false returning id")
    await ingest(context, RADIO)
    (story,) = await all_stories(context)
    assert (story.story_id, len(story.documents)) in [(first.story_id, 3), ("second", 3)]
    async with context.database.transaction() as connection:
        assert {
            (await stories.find(connection, name)).story_id for name in (first.story_id, "second")
        } == {story.story_id}


async def test_a_reviewed_slip_returns_to_the_queue_when_another_outlet_repeats_it(context):
    (story,) = await by_feed(context, hurt("a", 0, 14), hurt("c", 0, 14), hurt("b", 0, 14, 130))
    (slip,) = story.discrepancies
    async with serving(context) as client:
        review = {"verdict": "refuted", "note": "The firm says 310."}
        await client.post(f"/v1/claims/{slip.claim_id}/review", json=review)
        assert slip.claim not in [row["claim"] for row in await queue_rows(context)]
        copy = edited(hurt("b", 0, 14, 130), id="d", url="https://d.example/blast")
        await by_feed(context, hurt("b", 0, 14), copy)
        (row, *_) = await queue_rows(context)
        draft = (await client.get(f"/v1/claims/{slip.claim_id}/draft")).json()
    assert row["claim_id"] == slip.claim_id and "Repeated by d.example" in row["why"]
    assert [request["source"] for request in draft["correction_requests"]] == ["d.example"]
    assert "Corrected by b.example" in draft["markdown"]


async def test_an_undated_story_of_another_event_is_no_evidence_for_a_claim_of_the_day(context):
    await ingest(context, *(edited(hurt(name, 0, 14), published_at=None) for name in "abc"), STORM)
    (story,) = [one for one in await by_feed(context, SQUALL) if one.key_facts]
    (claim,) = await query(
        context.database, "select id from claims where occasion is not null limit 1"
    )
    async with context.database.transaction() as connection:
        excluded = await comparisons.excluded_documents(connection, claim["id"], ["a", "storm"])
    assert (story.documents, excluded) == (["squall"], {"a"})
