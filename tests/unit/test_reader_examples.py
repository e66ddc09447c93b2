"""The reader's training examples: their format, and the files that are shipped."""

import pytest

from claimstream.training.reader.own_examples import (
    FOLDER,
    news_labels,
    parse_written,
    written_examples,
)


def test_marked_words_become_spans_of_the_plain_text():
    true, wrong = parse_written(
        "The dam {1 opened} in May.", "It {1 opened|was shut} in May [at noon]."
    )
    assert (true.source, true.sentence) == ("The dam opened in May.", "It opened in May at noon.")
    assert (true.stance, true.fault) == ("neutral", None)
    assert (wrong.stance, wrong.sentence) == ("refutes", "It was shut in May at noon.")
    assert (wrong.fault.of(wrong.sentence), wrong.rival.of(wrong.source)) == ("was shut", "opened")
    for example in (true, wrong):
        assert [span.of(example.sentence) for span in example.missing] == ["at noon"]


def test_a_sentence_without_marks_is_supported():
    (example,) = parse_written("The dam opened in May.", "The dam opened.")
    assert (example.stance, example.missing) == ("supports", [])


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.stem)
def test_every_written_example_is_read_and_leaves_no_markup(path):
    lines = [line for line in path.read_text("utf-8").splitlines() if line]
    examples = list(written_examples(path.stem))
    as_written = [one for one in examples if one.missing is not None and not one.fault]
    assert lines and 2 * len(as_written) == len(lines)
    assert [one for one in examples if set(one.source + one.sentence) & set("[]{}|")] == []


def test_held_out_news_labels_share_no_article_with_those_for_training():
    articles = {"train": set(), "held_out": set()}
    for label in news_labels():
        articles[label.use] |= {label.article, label.source}
    assert all(articles.values()) and not articles["train"] & articles["held_out"]
