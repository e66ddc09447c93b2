from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.text.sentences import LONGEST_SENTENCE, passages, sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Dr. Gull left the U.S. Senate. It rose 3.5%.",
            ["Dr. Gull left the U.S. Senate.", "It rose 3.5%."],
        ),
        (
            "A headline\nThe story 😀 starts. It ends.",
            ["A headline", "The story 😀 starts.", "It ends."],
        ),
        ("The bridge was\nopened in 1974.", ["The bridge was\nopened in 1974."]),
    ],
)
def test_sentences(text, expected):
    assert [span.of(text) for span in sentences(text)] == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "Gull Corp. Asia hired approx. 900 people under Rule No. 4.",
        "Atty. Gen. Orr and Cllr. Day met Lt. Gov. Bell at Ft. Skerry.",
        "It cost an est. $4m, incl. 300 lamps, says Vol. 2.",
    ],
)
def test_an_abbreviation_ends_no_sentence(sentence):
    text = f"{sentence} It is 9 ft. The rest is a prop. It fell."
    assert sentences(text)[0].of(text) == sentence
    assert sentences(text)[-1].of(text) == "It fell."


def test_passages_join_sentences_but_not_paragraphs():
    text = "One is here. Two is here.\n\nThree is here."
    assert [span.of(text) for span in passages(text)] == [
        "One is here. Two is here.",
        "Three is here.",
    ]


@given(st.lists(st.sampled_from([*'aZ.?"\n\r é😀\u2028', "Dr. ", "word " * 250, "x" * 1000])))
def test_passages_cover_all_the_text_once_and_stay_short(pieces):
    text = "".join(pieces)
    spans = passages(text)
    assert "".join("".join(span.of(text) for span in spans).split()) == "".join(text.split())
    assert all(span.end <= following.start for span, following in pairwise(spans))
    assert all(0 < span.end - span.start <= LONGEST_SENTENCE for span in spans)
