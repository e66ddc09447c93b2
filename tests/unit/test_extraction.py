import pytest

from claimstream.processors.decisions.worth import pick_claims, worth
from claimstream.text.language import unreadable


@pytest.mark.parametrize(
    "sentence",
    [
        "Did the bridge open in 1974?",
        "I think the bridge opened in 1974.",
        "It opened to traffic in 1974.",
        "The council should close the bridge by 2030.",
        "Bridge opens in 1974 to great acclaim",
    ],
)
def test_what_cannot_be_checked_alone_is_worth_nothing(sentence):
    assert worth(sentence) == 0


def test_the_most_concrete_claims_are_picked_once_each_in_order():
    first, second = "The bridge opened in 1974.", "The lighthouse in Gullhaven is 41 metres tall."
    text = f"The weather was quite mild. {first} {second} {second}"
    assert [span.of(text) for span in pick_claims(text, 2)] == [first, second]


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
