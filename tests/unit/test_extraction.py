from datetime import UTC, date, datetime

import pytest

from claimstream.rules.extraction import tone
from claimstream.rules.extraction.statements import candidates, pick
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import FactCheck
from claimstream.text.dates import relative_dates
from claimstream.text.language import unreadable
from claimstream.text.references import resolved
from claimstream.text.sentences import sentences
from tests.support.prose import parse, read

WEDNESDAY = datetime(2024, 3, 13, tzinfo=UTC)


def key_claims(text, worth=0.9, usual=20, least=0, **fields):
    article = Article(text=text, published_at=WEDNESDAY, **fields)
    found = candidates(article, read(text, WEDNESDAY.date()))
    chances = worth if isinstance(worth, list) else [worth] * len(found)
    return pick(found, chances, text, usual, least)


def claims_in(text, **options):
    return [claim.text for claim in key_claims(text, **options)]


def context_of(claim):
    return {known.words: known.meaning for known in claim.context}


@pytest.mark.parametrize(
    "sentence",
    [
        "Did the Skerrin Bridge open in 1974?",
        "I think the Skerrin Bridge opened in 1974.",
        "GULLHAVEN (AP) -",
        "Ann Orr, the mayor, said at the Skerrin Bridge on 6 March.",
        "Orrowmere should close the Skerrin Bridge by 2030.",
        "Orrowmere could close the Skerrin Bridge in 2030.",
        "Subscribe to the Gullhaven Gazette for $5.",
        "The Gullhaven Gazette video player requires JavaScript.",
        "An earlier version of this post said that the Skerrin Bridge opened in 1991.",
        "Posts claim that the Skerrin Bridge opened in 1991. That is false.",
    ],
)
def test_what_is_not_put_forward_as_fact_is_left_out(sentence):
    assert [claim for claim in claims_in(sentence) if "Bridge" in claim or "G" in claim] == []


@pytest.mark.parametrize(
    "sentence",
    [
        "Ann Orr denied that the Skerrin Bridge opened in 1991.",
        "Ann Orr never claimed that the Skerrin Bridge opened in 1991.",
        "Ann Orr rejected claims that the Skerrin Bridge opened in 1991.",
        "Police have not confirmed that the Skerrin Bridge opened in 1991.",
    ],
)
def test_what_is_denied_is_never_read_without_its_denial(sentence):
    readings = {claim.reading or claim.text for claim in key_claims(sentence)}
    assert readings <= {sentence}


def test_a_claim_is_in_the_articles_words_with_what_was_resolved_beside_it():
    text = (
        "GULLHAVEN (AP) - Mayor Ann Orr visited the Skerrin Bridge yesterday. "
        "She raised 12 taxes last year and closed two schools. "
        "“The bridge carries 9,000 cars a day,” Orr said."
    )
    found = key_claims(text)
    assert [(claim.text, claim.speaker, context_of(claim)) for claim in found] == [
        (
            "Mayor Ann Orr visited the Skerrin Bridge yesterday.",
            None,
            {"yesterday": "12 March 2024"},
        ),
        (
            "She raised 12 taxes last year and closed two schools.",
            None,
            {"She": "Ann Orr", "last year": "2023"},
        ),
        ("The bridge carries 9,000 cars a day", "Ann Orr", {}),
    ]
    assert all(claim.span.of(text) == claim.text for claim in found)
    assert found[1].reading == "Ann Orr raised 12 taxes in 2023 and closed two schools."


def test_no_one_is_made_the_doer_of_what_a_thing_did():
    last = "The impasse left 800,000 workers without pay."
    claim = key_claims(f"Mayor Ann Orr signed the bill in 2019. {last}")[-1]
    assert (claim.text, claim.reading, claim.context) == (last, None, ())


@pytest.mark.parametrize(
    "text",
    [
        "Ann Orr sued John Bell in 2009. He was jailed in Ohio in 2010.",
        "President Dunne arrived in 2009 with Mary Dunne. Dunne signed 12 bills in 2010.",
        "The guests were Tom and Mary Dunne. Dunne signed 12 bills in 2010.",
    ],
)
def test_a_word_that_could_mean_either_of_two_is_not_guessed(text):
    assert key_claims(text)[-1].context == ()


def test_a_polls_answer_is_not_shown_without_its_share():
    poll = "Fifty-one percent say that “Ann Orr closed 12 schools and should resign.”"
    assert [(claim.text, claim.reading, claim.speaker) for claim in key_claims(poll)] == [
        (poll, None, None)
    ]


def test_an_interviews_letters_are_not_speakers():
    text = "Q: You hired 40 people in 2020.\nA: Acme hired 60 in 2021.\nQ: Why?\nA: It grew."
    assert {claim.speaker for claim in key_claims(text)} == {None}


def test_a_sentence_that_a_page_wrapped_over_a_blank_line_is_one_claim():
    text = "The 47 year old was one of the guests invited to an event by media\n\nmogul Ann Orr."
    assert claims_in(text) == [text.replace("\n", " ")]


def test_a_transcripts_labels_give_the_speaker():
    text = (
        "ORR: Thank you. We have the highest taxes in the world.\n\n"
        "BELL: She closed 12 schools in 2020.\n\nORR: We built 40 miles of road."
    )
    assert [(claim.speaker, claim.text) for claim in key_claims(text)] == [
        ("ORR", "We have the highest taxes in the world."),
        ("BELL", "She closed 12 schools in 2020."),
        ("ORR", "We built 40 miles of road."),
    ]


def test_a_post_with_emoji_capitals_and_hashtags_gives_its_claims():
    post = (
        "🚨BREAKING🚨 Mayor Ann Orr is a registered SMUGGLER!!! 😱\n"
        "She was arrested in Ohio with 50 crates.\nWake up 👇 #Cover #Up"
    )
    first, second = claims_in(post, worth=0.1)
    assert "Ann Orr is a registered SMUGGLER" in first
    assert second == "She was arrested in Ohio with 50 crates."


def test_a_long_text_gets_more_claims_and_is_read_to_its_end():
    def mills(count):
        return " ".join(
            f"Mill {n} hired {n + 7} weavers in {1500 + n}. It is a long way across on a windy day."
            for n in range(count)
        )

    assert len(claims_in(mills(40), usual=5)) == 5
    found = candidates(Article(text=mills(200)), read(mills(200)))
    worth = [0.4 + claim.span.start / 50_000 if "Mill" in claim.text else 0.1 for claim in found]
    picked = pick(found, worth, mills(200), 5)
    assert 15 < len(picked) < 60
    assert picked[-1].text == "Mill 199 hired 206 weavers in 1699."


def test_weaker_claims_are_added_when_more_are_asked_for():
    text = f"{'Ohio beat Texas 45-17 on 9 March 2024. ' * 11}Tom Bell ran 101 yards."
    assert len(claims_in(text, worth=0.1)) == 1
    assert claims_in(text, worth=0.1, least=2)[1:] == ["Tom Bell ran 101 yards."]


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
    text = f"What a week it has been. Nobody saw it coming. {claim}"
    assert claim in claims_in(text, worth=0.1)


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
    text = " ".join([*texts, texts[2]])
    assert claims_in(text, worth=[0.7, 0.5, 0.9, 0.9], usual=2) == [texts[0], texts[2]]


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
    assert resolved(relative, relative_dates(relative, date(2024, 3, 13))) == (absolute or relative)


def alerts_in(text, loaded=0.0):
    spans = sentences(text)
    found = tone.alerts(text, spans, [loaded] * len(spans), {"cronies": 0.9}, parse)
    return [(alert.kind, alert.severity, text[alert.start : alert.end]) for alert in found]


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
