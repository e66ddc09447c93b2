"""Which passages are read, what of them is quoted, and what they leave unaccounted for."""

from datetime import UTC, datetime

import pytest

from claimstream.models import linear
from claimstream.rules.evidence import hoaxes, quotes, selection
from claimstream.rules.evidence.stance import ClaimEvidence
from claimstream.schemas.dossiers import PassageReading
from tests.support.evidence import candidate, read
from tests.support.prose import parse, parsed

CLAIM = "The Skerrin Bridge opened to traffic."
OTHER = "b.example"


def evidence_of(candidates, claim=CLAIM):
    return ClaimEvidence(parsed(claim), None, candidates, parse, linear.load("reading"))


def test_an_articles_own_passages_do_not_crowd_out_the_others():
    own = [candidate(CLAIM, 9, own=True) for _ in range(2)]
    others = [candidate(CLAIM, 5) for _ in range(6)]
    assert selection.plan(evidence_of([candidate(CLAIM, -9), *others, *own])) == own + others[:2]


def test_only_another_plainly_relevant_source_is_read_after_the_second():
    first = [candidate(CLAIM, 9) for _ in range(2)]
    plain, faint = (candidate(CLAIM, score, OTHER) for score in (5, 3))
    assert selection.plan(evidence_of([*first, plain, faint])) == [*first, plain]


def test_a_passage_is_parsed_only_when_it_may_be_read():
    asked = []

    def recording(sentences):
        asked.extend(sentences)
        return parse(sentences)

    found = [candidate(f"It opened, says page {place}.", 3 - place / 10) for place in range(20)]
    selection.plan(ClaimEvidence(parsed(CLAIM), None, found, recording, linear.load("reading")))
    assert set(asked) == {passage.text for passage in found[:2]}


def test_once_a_source_takes_a_side_those_that_may_disagree_are_read():
    first, agreeing = candidate(CLAIM, 9), candidate(CLAIM, 8, OTHER)
    denying = candidate("The Skerrin Bridge never opened to traffic.", 2, OTHER)
    claim_evidence = evidence_of([first, agreeing, denying])
    assert selection.other_side(claim_evidence, [PassageReading(**dict(first), supports=0.99)]) == [
        denying
    ]
    assert selection.other_side(claim_evidence, [PassageReading(**dict(first))]) == []


@pytest.mark.parametrize(
    ("text", "is_hoax"),
    [
        ("The story that the Skerrin Bridge opened to traffic is false.", True),
        ("The Skerrin Bridge has opened, a site said. It was a hoax.", True),
        ("That the Skerrin Bridge opened is no hoax.", False),
        ("Police seized fake tickets when the Skerrin Bridge opened.", False),
        ("When the Skerrin Bridge opened, a clerk was sacked for a false report.", False),
        ("The story about the otters was a hoax.", False),
    ],
)
def test_a_passage_that_calls_the_claim_a_hoax(text, is_hoax):
    assert hoaxes.calls_it_a_hoax(parsed(CLAIM), candidate(text), parse) is is_hoax


@pytest.mark.parametrize(
    ("claim", "text", "lacks"),
    [
        ("Ann Orr hired 40 people in Ohio.", "Orr hired forty people in Ohio.", []),
        ("Ann Orr hired 40 people in Ohio.", "Orr hired people.", ["40", "Ohio"]),
        ("Ann Orr hired about 50 people.", "Ann Orr hired 48 people.", []),
        ("Ann Orr resigned on 9 May 2021.", "Ann Orr resigned in 2021.", ["9 May"]),
        ("Ann Orr resigned in 2024.", "Ann Orr resigned.", []),
        ("Ann Orr resigned on 4 March 2024.", "Ann Orr resigned on Monday.", []),
        ("Ann Orr resigned on Friday.", "Ann Orr resigned on Monday.", ["Friday"]),
        ("Exports from Iran rose.", "Exports from Iraq rose.", ["Iran"]),
    ],
)
def test_each_name_figure_and_date_must_be_accounted_for(claim, text, lacks):
    source = candidate(text, published_at=datetime(2024, 3, 6, tzinfo=UTC))
    assert evidence_of([source], claim).initial_reading(source).lacks == lacks


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Gulls nest there. The bridge opened to traffic. Go.", "The bridge opened to traffic."),
        ("Go. See the bridge. It opened to traffic. Go.", "See the bridge. It opened to traffic."),
        ("Go. Has it opened to traffic? No. Go.", "Has it opened to traffic? No."),
        ("Cars cross it daily. Gulls nest there.", "Cars cross it daily. Gulls nest there."),
    ],
)
def test_the_deciding_sentence_is_quoted_with_what_it_needs(text, quote):
    assert quotes.deciding(parsed(CLAIM), text).of(text) == quote


def test_a_sentence_that_only_passes_the_claim_on_does_not_decide_it():
    source = candidate(f"Posts say that {CLAIM} Gulls nest. In fact the bridge is shut to traffic.")
    assert evidence_of([source]).deciding(source) == "In fact the bridge is shut to traffic."


@pytest.mark.parametrize(
    ("claim", "quote", "fault", "source_says"),
    [
        ("The dam was built by Ann Orr.", "The dam was built by Tom Bell.", "Ann Orr", "Tom Bell"),
        ("Rents fell 5% in May.", "Rents rose 5% in May, to a record.", "fell", "rose"),
        ("The dam has a lock.", "The dam has no lock.", "a", "no"),
        ("Rovers beat Athletic.", "Athletic won.", "Rovers beat Athletic", "Athletic won"),
    ],
)
def test_a_correction_marks_no_more_than_is_in_question(claim, quote, fault, source_says):
    found = read(claim, quote, wrong=fault, rival=source_says).correction
    assert (claim[found.start : found.end], found.source_says) == (fault, source_says)


@pytest.mark.parametrize(("answer", "counts"), [("Yes", True), ("No", False)])
def test_a_form_counts_only_for_what_it_answers_with_yes(answer, counts):
    form = candidate(f"- Item: {CLAIM}; {answer}: ☒", 9)
    assert bool(evidence_of([form])(form).nli_pairs) == counts
