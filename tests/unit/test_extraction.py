from datetime import UTC, date, datetime
from functools import cache

import pytest

from claimstream.models.parser import SpacyParser
from claimstream.rules.extraction import statements as extraction
from claimstream.rules.extraction import tone, verbatim
from claimstream.rules.extraction.picking import pick
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import FactCheck
from claimstream.text.grammar import Parse
from claimstream.text.language import unreadable
from claimstream.text.relative_dates import resolved
from claimstream.text.sentences import sentences

WEDNESDAY = datetime(2024, 3, 13, tzinfo=UTC)


@cache
def parser():
    return SpacyParser(None)


def statements(article):
    return extraction.statements(article, Parse(parser().parse))


def claims_in(text, **fields):
    return [one.text for one in statements(Article(text=text, published_at=WEDNESDAY, **fields))]


@pytest.mark.parametrize(
    "sentence",
    [
        "Did the Skerrin Bridge open in 1974?",
        "I think the Skerrin Bridge opened in 1974.",
        "GULLHAVEN (AP) -",
        "It opened to traffic in 1974.",
        "The deal was signed in 1974.",
        "Pocket published it in 1980.",
        "Orrowmere should close the Skerrin Bridge by 2030.",
        "Orrowmere could close the Skerrin Bridge in 2030.",
        "Skerrin Bridge opens in 1974 to great acclaim",
        "Subscribe to the Gullhaven Gazette for $5.",
        "Posts claim that the Skerrin Bridge opened in 1991. That is false.",
        "Ann Orr denied that the Skerrin Bridge opened in 1991.",
        "Ann Orr never claimed that the Skerrin Bridge opened in 1991.",
        "Ann Orr rejected claims that the Skerrin Bridge opened in 1991.",
        "Police have not confirmed that the Skerrin Bridge opened in 1991.",
    ],
)
def test_what_cannot_be_checked_alone_is_left_out(sentence):
    assert claims_in(sentence) == []


def test_claims_are_atomic_and_stand_alone():
    text = (
        "GULLHAVEN (AP) - Mayor Ann Orr visited the Skerrin Bridge yesterday. "
        "She raised 12 taxes last year and closed two schools. "
        "“The bridge carries 9,000 cars a day,” Orr said."
    )
    found = statements(Article(text=text, published_at=WEDNESDAY))
    assert [(one.text, one.speaker) for one in found] == [
        ("Mayor Ann Orr visited the Skerrin Bridge on 12 March 2024.", None),
        ("Ann Orr raised 12 taxes in 2023.", None),
        ("Ann Orr closed two schools.", None),
        ("The Skerrin Bridge carries 9,000 cars a day.", "Ann Orr"),
    ]
    assert found[0].span.of(text) == "Mayor Ann Orr visited the Skerrin Bridge yesterday."
    assert found[1].span.of(text) == "She raised 12 taxes last year and closed two schools."


def test_a_pronoun_that_could_be_either_of_two_is_not_guessed():
    first = "Ann Orr sued John Bell in 2009."
    assert claims_in(f"{first} He was jailed in Ohio in 2010.") == [first]


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        (
            "Acme Motors, which was founded by two brothers, sold 500 cars in 2020.",
            ["Acme Motors sold 500 cars in 2020."],
        ),
        (
            "Acme Motors sold 500 cars in 2020, surprising the analysts.",
            ["Acme Motors sold 500 cars in 2020."],
        ),
        (
            "Ann Orr resigned in 2020 after the scandal broke.",
            ["Ann Orr resigned in 2020."],
        ),
        (
            "Ann Orr has closed 12 schools in Ohio and opened 3 prisons in Texas.",
            ["Ann Orr has closed 12 schools in Ohio.", "Ann Orr has opened 3 prisons in Texas."],
        ),
        ("Ann Orr wrote and directed Low Tide in 2020.", None),
        ("Only 12 mills in Ohio made cloth and paid taxes in 2020.", None),
        ("Acme Motors sold no cars in 2020 after March.", None),
    ],
)
def test_only_what_the_sentence_implies_is_split_from_it(sentence, claims):
    assert claims_in(sentence) == (claims or [sentence])


def test_short_forms_are_spelled_out():
    text = (
        "The Harbour Trust Fund (HTF) reported a ferry crash in Gullhaven in 2020. "
        "HTF paid $2 million in 2021. The crash killed 12 people in 2020."
    )
    assert claims_in(text)[1:] == [
        "Harbour Trust Fund paid $2 million in 2021.",
        "The ferry crash in Gullhaven killed 12 people in 2020.",
    ]


def test_a_detail_from_deep_in_a_story_is_not_picked():
    lead = "Ohio beat Texas 45-17 on 9 March 2024."
    text = f"{lead} {'It rained. ' * 10}Tom Bell ran 101 yards. Ohio employs 40 coaches."
    found = statements(Article(text=text))
    picked = pick(found, [0.9] * len(found), 5)
    assert [one.text for one in picked] == [lead, "Ohio employs 40 coaches."]
    (added,) = set(pick(found, [0.9] * len(found), 5, least=3)) - set(picked)
    assert (added.text, bool(added.gaps)) == ("Tom Bell ran 101 yards.", True)
    assert pick(found, [0.9] * len(found), 2, least=3) == picked


@pytest.mark.parametrize(
    "claim",
    [
        "Lake Vessery is a saltwater lake.",
        "The Tessel Point wind farm has 12 turbines.",
        "The Earth is flat.",
        "Vaccines cause autism.",
        "The unemployment rate is 3.5%.",
        "Casimir Dunne took a bribe from a builder.",
        "The Ulvik Glacier lost half of its ice by 2020.",
    ],
)
def test_a_plain_claim_in_a_post_is_picked(claim):
    found = statements(Article(text=f"What a week it has been. Nobody saw it coming. {claim}"))
    assert [one.text for one in pick(found, [0.1] * len(found), 5)] == [claim]


def test_a_qualifier_is_kept():
    claim = "Acme Motors sold 500 cars in 2020, excluding fleet sales."
    assert claims_in(claim) == [claim]


def test_a_fact_check_does_not_make_the_claim_that_it_reviews():
    claim = "The Skerrin Bridge opened in 1991."
    assert claims_in(claim) == [claim]
    assert claims_in(claim, fact_checks=[FactCheck(claim=claim, rating="False")]) == []


def test_the_worthiest_are_picked_once_each_in_order():
    texts = [
        f"{name} Bay Mill employs {n} weavers." for n, name in enumerate(["Ash", "Elm", "Oak"])
    ]
    found = statements(Article(text=" ".join([*texts, texts[2]])))
    assert [one.text for one in pick(found, [0.7, 0.5, 0.9], 2)] == [texts[0], texts[2]]


@pytest.mark.parametrize(
    ("relative", "absolute"),
    [
        ("left on Monday", "left on 11 March 2024"),
        ("left Thursday night", "left on 7 March 2024"),
        ("left last month", "left in February 2024"),
        ("left in August", "left in August 2023"),
        ("rose since last year", "rose since 2023"),
        ("left five years ago", "left in about 2019"),
        ("left in March last year", "left in March 2023"),
        ("as of May, Brian May sang", "as of May 2023, Brian May sang"),
        ("is closing on Friday", None),
        ("met Theresa May on Black Friday", None),
        ("left in the last year of the war", None),
        ("left in August 1990", None),
    ],
)
def test_relative_dates(relative, absolute):
    assert resolved(relative, date(2024, 3, 13)) == (absolute or relative)


def alerts_in(text, loaded=0.0):
    spans = sentences(text)
    found = tone.alerts(text, spans, [loaded] * len(spans), {"cronies": 0.9})
    return [(one.kind, one.severity, text[one.start : one.end]) for one in found]


def test_tone_alerts_mark_their_words():
    assert alerts_in("They don’t want you to know. One study proves it. Act now.") == [
        ("conspiracy", "high", "don’t want you to know"),
        ("cherry_picking", "medium", "One study proves"),
        ("emotional_manipulation", "medium", "Act now"),
    ]
    assert alerts_in("Her cronies met.", 0.6) == [("loaded_language", "low", "cronies")]


def test_an_article_is_not_blamed_for_quotations_or_for_its_length():
    assert alerts_in("Orr spoke. “Wake up, sheeple, it is a false flag,” she said.") == []
    assert len(alerts_in("Her cronies met. " * 20, 0.6)) == tone.MOST_OF_A_KIND


@pytest.mark.parametrize(
    "text",
    [
        "Rio de Janeiro is in Brazil.",
        "Julius Caesar participated in politics.",
        "Nigeria has 69 labs",
        "2+2=4",
    ],
)
def test_english_with_foreign_names_is_read(text):
    assert unreadable(text) is None


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("La tour Eiffel se trouve à Rome.", "French"),
        ("东京是日本的首都", "Chinese"),
        ("Москва — столица России.", "Russian"),
    ],
)
def test_other_languages_are_named(text, language):
    assert language in unreadable(text)


def test_the_last_resort_is_what_a_sentence_asserts_of_a_name_or_a_figure():
    taken = "The Skerrin Bridge opened to traffic in 1974."
    wanted = "It has been very busy ever since the Orrel ferry stopped."
    others = [
        "I walked over it with Ann Orr last spring.",
        "Is it the longest bridge in all of Orrowmere?",
        "It is a long way across on a windy day.",
        "Ann Orr denied that it was closed for 12 days.",
        "The Gullhaven Gazette video player requires JavaScript.",
        "Subscribe to the Gullhaven Gazette for $5 a month.",
    ]
    article = Article(text=" ".join([taken, wanted, *others]))
    first = statements(Article(text=taken))
    (found,) = verbatim.statements(article, first, Parse(parser().parse))
    assert (found.text, found.span.of(article.text)) == (wanted, wanted)
    assert found.gaps
