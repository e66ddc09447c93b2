"""Quotations against their source, word for word, and the links that a draft spells out."""

import lxml.html
import pytest

from claimstream.ingestors.pages.links import links_of
from claimstream.rules.drafts.report import links_in, without_addresses
from claimstream.rules.reading.quotations import Verbatim, passages
from claimstream.rules.reading.source import is_transcript

SPEECH = (
    "Well, I will, um, take the mantle. We spent twenty million on health care for the island, "
    "you know, and it's working. I do not think that the plan is a good idea. Senator Orr came on "
    "the 12th of May. We will never, whatever they say, raise the fares this year."
)


def differences(quotation):
    """Return the differing words, or None if the speech does not have the quotation."""
    found = passages(Verbatim(quotation), Verbatim(SPEECH))
    if not found:
        return None
    return [
        (one.ours.of(quotation), one.theirs.of(SPEECH), one.reverses)
        for one in found[0].differences
    ]


@pytest.mark.parametrize(
    "quotation",
    [
        "I will take the mantle",
        "I’ll take the mantle",
        "We spent 20 million on healthcare for the island, and it is working",
        "We spent twenty million … for the island",
        "We spent twenty million on health care for [Orrowmere], and it's working",
        "[W]e spent twenty million on health care",
        "[N]ot think that the plan is a good idea",
        "We spen[d] twenty million on health care",
        "Sen. Orr came on the 12th of May",
        "I do not think that the plan is a good idea",
    ],
)
def test_what_an_editor_may_do_to_a_quotation_is_no_difference(quotation):
    assert differences(quotation) == []


@pytest.mark.parametrize(
    ("quotation", "ours", "theirs"),
    [
        ("I will take the blame", "blame", "mantle"),
        ("We spent thirty million on health care", "thirty", "twenty"),
        ("We spent twenty million for the island", "million for", "million on health care for"),
    ],
)
def test_the_words_that_differ_are_named(quotation, ours, theirs):
    assert differences(quotation) == [(ours, theirs, False)]


@pytest.mark.parametrize(
    "quotation",
    [
        "I do … think that the plan is a good idea",
        "the plan is a good idea",
        "We will … raise the fares this year",
    ],
)
def test_a_cut_that_loses_a_denial_reverses_the_sense(quotation):
    ((_, _, reverses),) = differences(quotation)
    assert reverses


REPORT = (
    "In a letter on the fares, the board wrote that it would block “any rise until the ferry has "
    "been paid for.” “We will fix the bridge one way or the other,” Holt said on the quay on "
    "Monday. “It is a scandal,” she added. “We have a duty.” “The pier is finished,” she told a "
    "crowd of forty, “and we did it.”"
)


@pytest.mark.parametrize(
    ("quotation", "absent"),
    [
        ("We will fix the bridge one way or the other, we have to", ["we have to"]),
        (
            "No vote on the motion for any rise until the ferry has been paid for",
            ["No vote on the motion for"],
        ),
        ("The pier is finished, and we did it", []),
    ],
)
def test_a_reporters_own_words_never_correct_a_quotation(quotation, absent):
    found = passages(Verbatim(quotation), Verbatim(REPORT))[0].differences
    assert [(one.ours.of(quotation), one.is_absent) for one in found] == [
        (words, True) for words in absent
    ]


def test_a_quotation_that_is_nowhere_is_not_taken_for_a_misquotation():
    assert differences("The council has betrayed every family here") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MARSH: The wall is built.\n\nOKAFOR: That is untrue.", True),
        ("THE PRESIDENT: We have built the wall.", True),
        ("NEW DELHI: The wall is built. “We are proud,” the mayor said.", False),
        ("Name: Skerrin\nLength: 400 m\nName: Varn\nLength: 90 m", False),
        ("Q: Do we take cards?\nA: We do.\nQ: And cash?\nA: No.", False),
    ],
)
def test_only_a_text_in_which_people_talk_is_a_transcript(text, expected):
    assert is_transcript(text) == expected


def test_a_link_belongs_to_its_words_and_its_address_is_no_claim():
    text = "It [opened in 1974](https://a.example/b_(1)). It is red (https://c.example/2020)."
    found = [(text[link.start : link.end], link.url) for link in links_in(text)]
    assert found == [("opened in 1974", "https://a.example/b_(1)"), ("d", "https://c.example/2020")]
    blanked = without_addresses(text)
    assert len(blanked) == len(text)
    assert blanked.split() == ["It", "opened", "in", "1974", ".", "It", "is", "red", "."]


def test_a_pages_links_are_placed_in_its_text_and_a_menus_are_not():
    tree = lxml.html.fromstring(
        """<ul><li><a href="/bridges">bridge</a></li></ul>
        <p>The bridge is red. A <em><a href="/survey">survey</a></em> found rust.</p>
        <p>A later <a href="javascript:go()">survey</a> found none.</p>"""
    )
    text = "The bridge is red. A survey found rust.\n\nA later survey found none."
    (link,) = links_of(tree, text, "https://a.example/news")
    assert (link.start, link.end, link.url) == (21, 27, "https://a.example/survey")
