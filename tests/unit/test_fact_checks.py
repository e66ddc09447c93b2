import io
import json
from datetime import UTC, date, datetime

import pytest

from claimstream.ingestors.rows import claim_reviews
from claimstream.models import linear
from claimstream.rules.factchecks.ratings import meaning
from claimstream.rules.factchecks.relation import implied_verdict, negations, questions, relate
from tests.support.evidence import marks, match
from tests.support.prose import parse

REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": ["Gulls &amp; terns can read."],
    "url": "https://checker.example/gulls",
    "datePublished": "2024-03-15",
    "reviewRating": {"alternateName": "Pants on Fire!", "ratingValue": 1},
}
ROSE = "Rents in Aldermoor rose 5% in 2023."


@pytest.mark.parametrize(
    ("rating", "verdict"),
    [
        ("TRUE", "supported"),
        ("mostly-false", "refuted"),
        ("Not True", "refuted"),
        ("False. The photo is from 2011.", "refuted"),
        ("não_é_bem_assim", "mixed"),
        ("Half-True", "mixed"),
        ("Unproven", "unverified"),
        ("True, but that is not all", None),
        ("Verified: False", None),
        ("True?", None),
        ("Full Flop", None),
        ("3", None),
        (None, None),
    ],
)
def test_known_ratings_are_mapped_and_no_others(rating, verdict):
    assert meaning(rating).verdict == verdict


def related(claim, theirs, about=None, says="nothing"):
    """With a reader that says "yes" to every word, "no" to those that differ, or "nothing"."""
    answers = {}
    for asked in questions(claim, theirs, parse):
        ours, stated = set(asked.ours.text.split()), set(asked.theirs.text.split())
        wrong, rival = (" ".join(a - b or a) for a, b in [(ours, stated), (stated, ours)])
        marked = {"yes": (), "no": (wrong, rival), "nothing": ("", "", asked.ours.text)}
        answers[asked.pair] = marks(asked, *marked[says])
    model = linear.load("reading")
    (result,) = relate(claim, about, [theirs], answers, date(2026, 1, 1), parse, model)
    return result.relation, implied_verdict(result, negations(claim, [result], parse))


@pytest.mark.parametrize(
    "altered",
    [
        "Rents in Aldermoor rose 15% in 2023.",
        "Rents in Aldermoor rose 5% in 2013.",
        "Rents in Birchmoor rose 5% in 2023.",
        "Rents in Aldermoor never rose 5% in 2023.",
        "Rents in Aldermoor rose more than 5% in 2023.",
    ],
)
def test_an_altered_claim_inherits_nothing_however_the_model_is_fooled(altered):
    assert related(altered, match(ROSE, "True"), says="yes") == ("related", None)


def test_a_reworded_claim_inherits_the_rating():
    reworded = "In 2023, rents in Aldermoor went up 5%."
    assert related(reworded, match(ROSE, "True"), says="yes") == ("same", "supported")


@pytest.mark.parametrize(
    ("claim", "rating", "verdict"),
    [
        ("Rents in Aldermoor fell 5% in 2023.", "True", "refuted"),
        ("Rents in Aldermoor fell 5% in 2023.", "False", None),
        ("Rents in Aldermoor never rose 5% in 2023.", "False", "supported"),
        ("Rents in Aldermoor never rose 5% in 2023.", "Mostly false", None),
        ("Rents in Aldermoor never rose 5% in 2023.", "Half true", None),
    ],
)
def test_a_rating_is_inverted_only_where_logic_allows(claim, rating, verdict):
    assert related(claim, match(ROSE, rating), says="no") == ("opposite", verdict)


def test_the_same_words_in_another_year_or_mouth_are_another_claim():
    old = match("Unemployment is 5%.", "True", published_at=datetime(2016, 1, 1, tzinfo=UTC))
    assert related(old.claim, old, date(2016, 3, 1)) == ("same", "supported")
    assert related(old.claim, old, date(2024, 3, 1)) == ("related", None)
    assert related("I cut Ohio's taxes.", match("I cut Ohio's taxes.", "True"))[0] == "related"


def test_only_an_office_before_a_full_name_makes_no_difference():
    assert related("Ann Orr won.", match("Mayor Ann Orr won.", "True"))[0] == "same"
    assert related("Mrs Orr won.", match("Mr Orr won.", "True"))[0] == "related"
    assert related("Orr is President.", match("Orr is Vice President.", "True"))[0] == "related"


@pytest.mark.parametrize(
    ("claim", "theirs"),
    [("Crime did not rise.", "Crime fell."), ("Bell did not beat Orr.", "Orr beat Bell.")],
)
def test_two_reversals_make_no_opposite(claim, theirs):
    assert related(claim, match(theirs, "True"), says="no") == ("related", None)


def test_a_data_feed_is_read_as_far_as_it_goes():
    elements = [{"item": [REVIEW]}, {"item": None}, {"item": [REVIEW | {"datePublished": "x"}]}]
    whole = json.dumps({"dataFeedElement": [*elements, {"item": [REVIEW]}]})
    dated, undated, broken = claim_reviews.read_data_feed(io.BytesIO(whole[:-30].encode()))
    assert (dated.value.text, dated.value.rating) == ("Gulls & terns can read.", "Pants on Fire!")
    assert (dated.value.published_at.year, undated.value.published_at) == (2024, None)
    assert (broken.place, broken.value) == ("after element 3", None)


@pytest.mark.parametrize(
    "text",
    [
        "ID;Claim;Rating;Date\n7;Gulls can read.;false;15.03.2024\n8;;true;\n",
        '{"id": 7, "claim": "Gulls can read.", "rating": false, "date": "15 Mar 2024"}\n{"id": 8}',
    ],
)
def test_flat_rows(text):
    good, bad = claim_reviews.read_table(text)
    assert (good.value.id, good.value.rating) == ("fact-check:7", "false")
    assert good.value.published_at.date() == date(2024, 3, 15)
    assert bad.problem == "claim is missing"
