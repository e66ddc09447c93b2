from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.text.sentences import LONGEST_HEADING, headed_passages, passages, sentences


def headed(text, title=""):
    return {span.of(text): heading for span, heading in headed_passages(text, title)}


def test_a_passage_has_the_headings_above_it_and_not_the_title_again():
    text = (
        "# Lights\n\nTwo remain.\n\n## North\n### **Skerry Light** ##\nIt is 41 metres tall.\n\n"
        "## South\n\nIt was pulled down."
    )
    found = headed(text, "Lights")
    assert found["Two remain."] == found["South"] == ""
    assert found["It is 41 metres tall."] == "North. Skerry Light"
    assert found["It was pulled down."] == "South"


@pytest.mark.parametrize("mark", ["-", "*", "•", "1.", "1)"])
@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
def test_a_lead_in_heads_its_list_and_nothing_after(mark, gap):
    lines = ["We hear a lot. These are myths:", f"{mark} Gulls can read", f"{mark} Terns can count"]
    found = headed(gap.join(lines) + "\n\nPuffins dig burrows.")
    assert list(found.values()) == ["", "These are myths:", "These are myths:", ""]


def test_a_list_within_a_list_has_both_lead_ins():
    found = headed("## Birds\n\n**Claims:**\n- False:\n  - Gulls read\n- Terns migrate")
    assert found["- Gulls read"] == "Birds. Claims: False:"
    assert found["- Terns migrate"] == "Birds. Claims:"


def test_a_list_ends_without_a_blank_line():
    found = headed("Myths:\n- Gulls read\nFacts:\n- Terns migrate\nPuffins dig.")
    assert list(found.values()) == ["", "Myths:", "", "Facts:", ""]


def test_an_underlined_heading_counts():
    assert headed("Skerry Light\n====\nIt is tall.")["It is tall."] == "Skerry Light"


@pytest.mark.parametrize(
    "text",
    [
        "#gulls are back\n\nThey nest here.",
        "```\n# a comment\n```\n\nIt runs.",
        "She said:\n\nThe boat sank.",
        "We bought these.\n- a length of rope long enough to reach from the quay to a buoy\n- tar",
        "The boat sank.\n---\nIt was raised.",
    ],
)
def test_a_text_without_headings_is_cut_as_plain_text(text):
    assert headed_passages(text) == [(span, "") for span in passages(text)]


def test_a_heading_is_a_sentence_of_its_own_without_its_marks():
    heading = "How the island came to lose both of its lighthouses in a single winter"
    text = f"## {heading}\nThe first fell in May."
    assert [span.of(text) for span in sentences(text)] == [heading, "The first fell in May."]


def test_a_long_heading_is_not_repeated_whole():
    assert len(headed(f"# {'word ' * 900}\nIt sank.")["It sank."]) <= LONGEST_HEADING


@given(st.lists(st.sampled_from([*"\n\n\r :#>*•", "# ", "- ", "1. ", "===", "```", "Word", "a."])))
def test_passages_keep_every_word_once_and_in_order(pieces):
    text = "".join(pieces)
    spans = [span for span, _ in headed_passages(text)]
    assert all(first.end <= second.start for first, second in pairwise(spans))
    assert sum(span.of(text).count("Word") for span in spans) == text.count("Word")
