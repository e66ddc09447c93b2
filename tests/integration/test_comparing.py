"""One sentence against one other report, with the real parser and models."""

from datetime import UTC, datetime

import pytest

from claimstream.processors.articles import outlines
from claimstream.rules.stories.verdicts import claim_finding
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Peer
from claimstream.text.sentences import Span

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


async def judged(article, peers, models):
    outline = await outlines.outline(article, models)
    reports = [
        outlines.as_report(other, await outlines.analyse(other, "interactive", models))
        for other in peers
    ]
    return outline, await outlines.judge(outline, reports, [], "interactive", models)


@pytest.fixture
def compare(models):
    async def compared(text, *peers, url=None):
        article = Article(text=text, url=url, published_at=MONDAY)
        outline, clauses = await judged(article, peers, models)
        return outline.comparison(clauses, peers).sentences

    return compared


def outlets(*texts, **fields):
    return [peer(text, f"outlet{place}.example", **fields) for place, text in enumerate(texts)]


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
            "Orr promised to reopen the harbour within six months.",
            "Orr said that she would reopen the harbour within a year.",
            "six months",
            "a year",
        ),
        (
            "Ann Orr chairs the Senate Finance Committee.",
            "Ann Orr is the chair of the Senate Judiciary Committee.",
            "Senate Finance Committee",
            "Senate Judiciary Committee",
        ),
        (
            "The money for the pier came from the Justice Department.",
            "The pier was paid for by the Treasury Department.",
            "Justice Department",
            "Treasury Department",
        ),
        (
            "The fine came to $5,687.75, the court said.",
            "The court set the fine at $5,587.75.",
            "$5,687.75",
            "$5,587.75",
        ),
        (
            "Ian Wong opened the new pier.",
            "The new pier was opened by Ian Won.",
            "Ian Wong",
            "Ian Won",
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
        ("Tom Bell passed away in his 30's.", "Tom Bell died at the age of 37."),
        ("Bill Dunne opened the new pier.", "William Dunne opened the new pier."),
    ],
)
async def test_another_spelling_or_a_rounded_figure_is_no_slip(compare, ours, theirs):
    assert [said.verdict for said in await compare(ours, peer(theirs))] == ["supported"]


async def test_a_fact_that_the_other_report_lacks_is_not_confirmed(compare):
    text = "The council bought the pier for $4 million. Is that wise?"
    found = await compare(text, peer("The council bought the pier."))
    assert [said.verdict for said in found] == ["unverified", None]


async def test_a_sentence_with_one_more_detail_is_confirmed_but_for_that(compare):
    text = "The council bought the old pier on Tuesday."
    (said,) = await compare(text, peer("The old pier has been bought by the council."))
    assert (said.verdict, said.evidence[0].stance) == ("unverified", "neutral")
    assert [text[run.start : run.end] for run in said.unsupported] == ["on Tuesday"]
    assert said.explanation.startswith("Part of this is also reported by gazette.example.")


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


async def test_a_day_that_had_not_yet_come_is_another_occasion(compare):
    ours = "The council met to discuss the pier on Monday."
    theirs = "The council met to discuss the pier on Tuesday."
    (same_day,) = await compare(ours, peer(theirs))
    (next_day,) = await compare(ours, peer(theirs, published_at=TUESDAY))
    assert (same_day.verdict, next_day.verdict) == ("mixed", "unverified")


async def test_a_name_that_the_article_repeats_is_not_taken_for_a_slip(compare):
    ours = "A suspicious parcel was addressed to Tom Bell."
    theirs = peer("Staff at the sorting office said that the suspicious package was for Ann Orr.")
    (once,) = await compare(ours, theirs)
    twice, _ = await compare(f"{ours} Bell has owned the cannery since 1990.", theirs)
    assert (once.verdict, twice.verdict) == ("mixed", "unverified")


async def test_an_outlet_knows_who_spoke_to_it(compare):
    ours = "A police source told Fox News that the suspect had been arrested."
    theirs = peer("The suspect had been arrested, a police source told CNN.")
    (elsewhere,) = await compare(ours, theirs, url="https://squall.example/arrest")
    (own,) = await compare(ours, theirs, url="https://www.foxnews.example/arrest")
    assert (elsewhere.verdict, own.verdict) == ("mixed", "unverified")


async def test_reports_that_may_be_of_another_occasion_do_not_refute(compare):
    theirs = "The 225-page report on the harbour was leaked."
    peers = [peer(theirs, source) for source in ("a.example", "b.example")]
    (said,) = await compare("The 125-page report on the harbour blames the pilot.", *peers)
    assert said.verdict == "mixed"


async def test_a_piece_of_a_sentence_is_no_discrepancy(compare):
    ours = "“Such raids are meant for gangsters.\n\nNot a Tom Bell.”"
    found = await compare(ours, peer("Tom Bell was arrested in a raid. It was a Tom Bell day."))
    assert {said.verdict for said in found} == {"unverified"}


async def test_a_quotation_is_not_confirmed_by_a_report_that_lacks_its_speaker(compare):
    words = "“We will never close the only school on this island,”"
    (said,) = await compare(f"{words} Tom Bell said.", peer(f"{words} the mayor said."))
    assert said.verdict == "unverified"


async def test_a_like_surname_is_another_person(compare):
    (said,) = await compare(
        "Mr. Warner opened the new pier.", peer("Mr. Warren opened the new pier.")
    )
    assert said.verdict == "mixed"


async def test_a_report_with_another_figure_is_not_quoted_in_a_claims_favour(models):
    text = (
        "An electric ferry is to be bought for £5.7 million, "
        "after a vote of Orrowmere Council on Tuesday."
    )
    theirs = "Orrowmere Council voted on Tuesday to buy an electric ferry for £{} million."
    peers = peer(theirs.format(5.7), "a.example"), peer(theirs.format(7.5), "b.example")
    _, clauses = await judged(Article(text=text), peers, models)
    finding = claim_finding(Span(0, len(text)), clauses, text, is_speech=False)
    assert finding.explanation == "Also reported by a.example."
    assert [quote.quote for quote in finding.evidence] == [theirs.format(5.7)]


@pytest.mark.parametrize(
    ("figures", "verdict"),
    [
        ([55], "mixed"),
        ([55, 40], "supported"),
        ([55, 55], "refuted"),
        ([55, 55, 40], "supported"),
        ([55, 55, 55, 55, 40], "mixed"),
    ],
)
async def test_a_figure_that_another_source_has_is_no_slip_unless_far_outnumbered(
    compare, figures, verdict
):
    hired = "The mill hired {} people in Ohio."
    (said,) = await compare(hired.format(40), *outlets(*map(hired.format, figures)))
    assert said.verdict == verdict


async def test_every_outlet_counts_though_the_model_reads_few(compare):
    others = outlets(*["The pier cost the council $4 million."] * 9)
    (wrong,) = await compare("The council paid $7 million for the pier.", *others)
    (right,) = await compare("The pier cost the council $4 million.", *others)
    assert (wrong.verdict, wrong.independent_sources) == ("refuted", 9)
    assert (right.verdict, right.independent_sources) == ("supported", 9)
    assert {quote.says for quote in wrong.evidence} == {"$4 million"}


async def test_a_quotation_in_another_mouth_is_flagged_though_the_article_dwells_on_him(compare):
    words = "“We will never close the only school on this island,”"
    ours = f"Tom Bell has led the council since 1990. {words} Bell said."
    _, said = await compare(ours, peer(f"{words} Ann Orr said."))
    assert (said.verdict, said.correction.source_says) == ("mixed", "Ann Orr")


@pytest.mark.parametrize(
    ("ours", "theirs", "is_slip"),
    [
        ("John Owen", "Jon Owen", True),
        ("Browsnville", "Brownsville", True),
        ("the Ford Centre", "the Ford Center, a rehab center,", False),
        ("Iran", "Iraq", False),
    ],
)
async def test_a_name_that_other_sources_all_spell_otherwise_is_a_slip(
    compare, ours, theirs, is_slip
):
    others = outlets(f"A letter from {theirs} was read out.", f"Nobody had told {theirs} of it.")
    (said,) = await compare(f"The flood in May took {ours} by surprise.", *others)
    assert (said.correction and said.correction.source_says) == (theirs if is_slip else None)


async def test_a_toll_of_which_a_story_has_three_values_moves_though_it_has_no_times(compare):
    killed = "The flood has killed {} people in the valley."
    (first,) = await compare(killed.format(3), *outlets(killed.format(12), killed.format(31)))
    (last,) = await compare(killed.format(31), *outlets(killed.format(3), killed.format(12)))
    assert first.explanation.startswith("Superseded: for “3”")
    assert (first.verdict, last.verdict) == ("unverified", "unverified")


async def test_a_condition_that_has_changed_since_is_no_slip(compare):
    state = "The wounded guard is in {} condition at the county hospital."
    later = outlets(*[state.format("stable")] * 2, published_at=TUESDAY)
    (said,) = await compare(state.format("critical"), *later)
    assert said.explanation.startswith("Superseded: for “critical")


async def test_a_count_of_children_is_no_toll(compare):
    killed = "A mother of {} was killed in a shooting outside the school."
    (said,) = await compare(killed.format(12), peer(killed.format(13), published_at=TUESDAY))
    assert said.verdict == "mixed"


async def test_a_toll_with_only_an_upper_bound_can_be_compared(compare):
    killed = "The flood has killed {} people in the valley."
    others = outlets(killed.format("up to 12"), killed.format(31))
    (said,) = await compare(killed.format(40), *others)
    assert said.verdict == "unverified"


async def test_a_sum_in_another_currency_is_no_slip(compare):
    stolen = "The thieves took jewels worth {} from the hotel."
    (said,) = await compare(stolen.format("€103 million"), *outlets(*[stolen.format("£88m")] * 2))
    assert said.verdict == "unverified"


@pytest.mark.parametrize(
    "theirs",
    [
        "The flood has killed 4 people and injured 80 in the valley.",
        "In 2003, a flood killed 612 people in the valley.",
    ],
)
async def test_a_toll_is_not_set_against_another_harm_or_an_earlier_event(compare, theirs):
    ours = "The flood has killed 4 people in the valley."
    (said,) = await compare(ours, *outlets(theirs, theirs, published_at=TUESDAY))
    assert said.correction is None and "Superseded" not in said.explanation


async def test_a_timeline_of_the_dead_leaves_out_the_injured(compare):
    told = "The flood has killed {} people and injured {} in the valley."
    (said,) = await compare(told.format(4, 20), *outlets(told.format(9, 70), published_at=TUESDAY))
    assert len(said.evidence) == 1 and said.explanation.endswith(f"“{said.evidence[0].says}”.")


QUOTED = "“We will rebuild the {} before the winter comes,” Mayor Anna Marsh said."


async def test_a_quotation_is_compared_word_for_word(compare):
    text = QUOTED.format("jetty")
    (found,) = await compare(text, *outlets(*[QUOTED.format("pier")] * 2))
    fault = found.correction
    assert (found.verdict, text[fault.start : fault.end], fault.source_says) == (
        "mixed",
        "jetty",
        "pier",
    )
    shortened = "“We will rebuild the pier,” Mayor Anna Marsh said."
    assert [one.verdict for one in await compare(shortened, peer(QUOTED.format("pier")))] == [
        "supported"
    ]


async def test_a_transcript_in_a_story_confirms_only_what_was_said(compare):
    speech = peer("\nMARSH: We have rebuilt the pier.\n\nMARSH: The pier was rebuilt in 2024.")
    (stated,) = await compare("The pier was rebuilt in 2024.", speech)
    (reported,) = await compare("Marsh said that the pier was rebuilt in 2024.", speech)
    assert (stated.verdict, reported.verdict) == ("unverified", "supported")


async def test_a_slip_is_judged_alike_whichever_reports_came_first(models):
    article = Article(
        text="The fire at the Gullhaven mill injured 14 workers.", published_at=MONDAY
    )
    vague = outlets(*[f"A fire at the Gullhaven mill drew {crowd}." for crowd in ("a crowd", "TV")])
    exact = [peer("The fire at the Gullhaven mill injured 41 workers.", name) for name in "ab"]
    outline = await outlines.outline(article, models)
    reports = [
        outlines.as_report(one, await outlines.analyse(one, "interactive", models))
        for one in vague + exact
    ]

    async def judge(others, known):
        (clause,) = await outlines.judge(outline, others, known, "interactive", models, most=2)
        return clause

    early = await judge(reports[:2], [])
    late, at_once = await judge(reports, early.said), await judge(reports, [])
    assert early.said and late.said == at_once.said and late.label == "refuted"
