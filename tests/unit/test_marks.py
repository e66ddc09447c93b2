"""What is made of the reader's marks. The marks are hand-made, and the weights the shipped ones."""

import pytest

from claimstream.models import linear
from claimstream.rules.reading import source as search
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.source import Source
from claimstream.rules.reading.weigh import independent_sources, unsupported, weigh
from claimstream.rules.verdict.combining import with_story
from claimstream.schemas.verdicts import Evidence, Finding
from claimstream.text.sentences import Span
from tests.support.evidence import marks, question, read
from tests.support.prose import parsed

FINED = "The court fined the baker {} for the fire."
HIRED = "The mill hired 40 people in Ohio."


def words(text, runs):
    return [text[run.start : run.end] for run in runs]


@pytest.mark.parametrize(
    ("sentence", "ours", "theirs"),
    [(FINED, "$5,687.75", "$5,587.75"), ("Police arrested {} at his home.", "Ian Wong", "Ian Won")],
)
def test_a_slip_is_contradicted_though_the_model_confirmed_it(sentence, ours, theirs):
    claim = sentence.format(ours)
    found = read(claim, sentence.format(theirs))
    assert (words(claim, [found.correction]), found.correction.source_says) == ([ours], theirs)
    assert not any(ours in run for run in words(claim, found.confirmed))
    assert found.side == "refutes"


@pytest.mark.parametrize(
    ("sentence", "ours", "theirs"),
    [
        ("The tunnel is {} long.", "1.2 km", "1,200 metres"),
        ("The driver was {} at the time.", "in his 30's", "37"),
    ],
)
def test_figures_that_agree_are_confirmed_though_the_model_contradicted_them(
    sentence, ours, theirs
):
    claim = sentence.format(ours)
    found = read(claim, sentence.format(theirs), wrong=ours.removeprefix("in his "))
    assert (found.correction, found.lacks) == (None, [])
    assert words(claim, found.confirmed) == [claim.rstrip(".")]
    assert found.side != "refutes"


def test_an_unaccounted_figure_is_lacking_and_not_confirmed():
    found = read(HIRED, "The mill hired people in Ohio.")
    assert (found.lacks, found.correction) == (["40"], None)
    assert words(HIRED, found.confirmed) == ["The mill hired", "people in Ohio"]


def test_a_resolved_pronoun_is_never_blamed():
    both = "Ann Orr spoke. She sold the mill.", "Ann Orr spoke. Tom Bell sold the mill."
    asked = question(*both)
    assert asked.pair.hypothesis == "Ann Orr spoke. Ann Orr sold the mill."
    said = marks(asked, rival="Tom Bell")
    said.confirmed[3:5], said.contradicted[3:5] = [0.001] * 2, [0.99] * 2
    assert Answer(asked, said).read(asked.span, linear.load("reading")).correction is None


def test_offsets_after_a_resolved_pronoun_are_those_of_the_original():
    claim = "Ann Orr spoke. She sold the mill."
    found = read(claim, "Ann Orr spoke. She bought the mill.", wrong="sold", rival="bought")
    assert (words(claim, [found.correction]), found.correction.source_says) == (["sold"], "bought")
    assert words(claim, found.confirmed) == ["Ann Orr spoke", "the mill"]


def found_in(sentences, cosines):
    source = Source(parsed(" ".join(sentences)).sentences)
    return [one.text for one in search.find(parsed(HIRED).sentences[0], cosines, source)]


def test_the_sentence_with_the_rival_figure_is_found_behind_closer_ones():
    looks = ["old", "big", "red", "cold", "loud", "busy", "dark"]
    closer = [f"The mill in Ohio is {word}." for word in looks]
    rival = "It hired 55 people."
    found = found_in([*closer, rival], [0.6] * len(closer) + [0.1])
    assert len(found) == 5 and found[-1] == rival


def test_nothing_is_found_in_a_source_on_something_else():
    assert found_in(["Gulls nest there.", "The tide is out."], [0.1, 0.1]) == []


def test_only_words_that_no_source_confirms_are_unsupported():
    claim = "The mill paid $40 and rose 5% in Ohio."
    first = read(claim, "The mill paid and rose.", missing="and in Ohio")
    second = read(claim, "The mill is in Ohio.", missing="paid and rose")
    whole = Span(0, len(claim))
    assert words(claim, unsupported([first], whole, claim)) == ["$40 and", "5% in Ohio"]
    assert words(claim, unsupported([first, second], whole, claim)) == ["$40 and", "5%"]
    assert unsupported([read(claim, claim, missing="and")], whole, claim) == []


def quote(name, url=None, group=None):
    about = {"title": "", "published_at": None, "quote": HIRED, "stance": "supports"}
    return Evidence(**about, document_id=name, url=url, group=group)


def test_a_publishers_pages_and_a_group_of_copies_each_count_once():
    bbc = [quote("1", "https://bbc.com/a"), quote("2", "https://www.bbc.co.uk/b")]
    copies = [quote(name, f"https://{name}.example/", "wire") for name in "ab"]
    unplaced = [quote("3"), quote("3"), quote("4")]
    assert [independent_sources(cited) for cited in (bbc, copies, unplaced, [])] == [1, 1, 2, 0]


def supported_by(*urls):
    about = {"verdict": "supported", "confidence": 0.9, "status": "verified", "explanation": ""}
    evidence = [quote(url, f"https://{url}") for url in urls]
    return Finding(**about, evidence=evidence, independent_sources=len(urls))


def test_a_publisher_in_both_memory_and_the_story_counts_once():
    both = with_story(supported_by("a.example/1"), supported_by("a.example/2", "b.example/1"))
    assert (both.independent_sources, len(both.evidence)) == (2, 3)


@pytest.mark.parametrize(
    ("supporting", "refuting", "label"),
    [
        ("", "", "unverified"),
        ("a", "", "supported"),
        ("", "a", "mixed"),
        ("", "ab", "refuted"),
        ("c", "ab", "mixed"),
        ("", "z", "refuted"),
    ],
)
def test_one_peer_disagrees_while_two_or_a_reference_work_refute(supporting, refuting, label):
    assert weigh([*map(quote, supporting)], [*map(quote, refuting)], peers="abc") == label


def test_peers_of_one_source_do_not_refute_but_a_primary_one_does():
    first, second = (quote(name).model_copy(update={"group": "wire"}) for name in "ab")
    assert weigh([], [first, second], peers="ab") == "mixed"
    assert weigh([], [first.model_copy(update={"tier": "primary"})], peers="ab") == "refuted"


@pytest.mark.parametrize(
    ("claim", "source", "lacks"),
    [
        ("Tom Orr met the crew.", "Tom Bell and Ann Orr met the crew.", ["Tom Orr"]),
        ("It opened on June 4.", "It opened on June 9, with 4 guests.", ["June 4"]),
        ("It opened on June 4.", "It opened on the 4 of June.", []),
    ],
)
def test_the_words_of_a_name_or_a_date_must_stand_together(claim, source, lacks):
    assert read(claim, source).lacks == lacks


def test_figures_beyond_those_that_are_compared_are_not_accounted_for():
    listed = "The mills hired " + ", ".join(f"{100 + n} weavers" for n in range(26))
    assert read(f"{listed} and 7 cooks.", f"{listed} and 9 cooks.").lacks[-1] == "7"
