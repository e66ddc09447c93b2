"""One sentence against one other report, with the real parser and models."""

from datetime import UTC, datetime

import pytest

from claimstream.processors.shared import outlining
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Peer

MONDAY, TUESDAY = (datetime(2026, 6, day, tzinfo=UTC) for day in (8, 9))
FILLER = "The harbour was calm. Gulls circled the quay. Shops opened as usual."


def peer(text, source="gazette.example", published_at=MONDAY, **fields):
    return Peer(
        document_id=source,
        version=1,
        title="",
        text=f"{FILLER}\n\n{text}",
        url=None,
        source=source,
        published_at=published_at,
        **{"group": source} | fields,
    )


@pytest.fixture
def compare(models):
    async def compared(text, *peers):
        outline = await outlining.outline(Article(text=text, published_at=MONDAY), models)
        read = [
            (other, await outlining.read_against(outline, other, "interactive", models))
            for other in peers
        ]
        return outline.comparison(read).sentences

    return compared


@pytest.mark.parametrize(
    ("ours", "theirs", "wrong", "right"),
    [
        (
            "The council paid $7 million for the pier.",
            "The pier cost the council $4 million.",
            "$7 million",
            "$4 million",
        ),
        (
            "Ann Orr has led the party since 2002.",
            "Ann Orr has been the party's leader since 2003.",
            "2002",
            "2003",
        ),
        (
            "The mill's owners were arrested on Friday.",
            "Police arrested the owners of the mill on Sunday.",
            "Friday",
            "Sunday",
        ),
        (
            "Rep. Loretta Sanchez called for new leaders of the party.",
            "Rep. Linda Sánchez said that the party needs new leaders.",
            "Loretta Sanchez",
            "Linda Sánchez",
        ),
        (
            "The bill passed by a vote of 154 to 43.",
            "The bill was passed by a vote of 134 to 63.",
            "154 to 43",
            "134 to 63",
        ),
        (
            "The council voted to tighten the rules on fishing.",
            "The council voted to loosen its fishing rules.",
            "tighten",
            "loosen",
        ),
        (
            "“We will never close the only school on this island,” Tom Bell said.",
            "Ann Orr said: “We will never close the only school on this island.”",
            "Tom Bell",
            "Ann Orr",
        ),
    ],
)
async def test_a_slip_is_flagged_with_its_correction(compare, ours, theirs, wrong, right):
    (said,) = await compare(ours, peer(theirs))
    correction = said.correction
    assert (said.verdict, said.evidence[0].quote) == ("mixed", theirs)
    assert (ours[correction.start : correction.end], correction.source_says) == (wrong, right)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            "The council paid $4 million for the pier.",
            "The council paid $3.98 million for the pier.",
        ),
        (
            "Rebels captured Muammar Gaddafi in the city.",
            "Muammar Qaddafi was captured by rebels in the city.",
        ),
        ("Bill Dunne opened the new pier.", "William Dunne opened the new pier."),
    ],
)
async def test_another_spelling_or_a_rounded_figure_is_no_slip(compare, ours, theirs):
    assert [said.verdict for said in await compare(ours, peer(theirs))] == ["supported"]


async def test_a_fact_that_the_other_report_lacks_is_not_confirmed(compare):
    text = "The council bought the pier for $4 million. Is that wise?"
    found = await compare(text, peer("The council bought the pier."))
    assert [said.verdict for said in found] == ["unverified", None]


async def test_a_long_sentence_is_read_clause_by_clause(compare):
    text = (
        "The council voted to close the old fish market in the spring, "
        "and the mayor promised to open 12 new schools on the north shore."
    )
    theirs = (
        "Councillors voted to close the old fish market in the spring. "
        "The mayor promised 3 new schools on the north shore."
    )
    assert [said.verdict for said in await compare(text, peer(theirs))] == ["supported", "mixed"]


@pytest.mark.parametrize(
    ("others", "verdict"),
    [
        ([{"source": "a.example"}, {"source": "b.example"}], "refuted"),
        ([{"source": "a.example", "group": "ap"}, {"source": "b.example", "group": "ap"}], "mixed"),
        ([{"tier": "primary"}], "refuted"),
    ],
)
async def test_it_takes_two_independent_reports_or_a_primary_source_to_refute(
    compare, others, verdict
):
    peers = [peer("The pier cost the council $4 million.", **fields) for fields in others]
    (said,) = await compare("The council paid $7 million for the pier.", *peers)
    assert said.verdict == verdict


async def test_a_toll_that_has_since_risen_is_superseded(compare):
    later = peer("The flood has killed 31 people in the valley.", published_at=TUESDAY)
    (said,) = await compare("The flood has killed 12 people in the valley.", later)
    assert said.verdict == "unverified"
    assert said.explanation == "Superseded: for “12”, gazette.example later reported “31”."
