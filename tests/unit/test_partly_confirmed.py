"""The terminal shows which words no source has, even without colour."""

import pytest
from rich.console import Console

from claimstream.cli import render, render_articles
from claimstream.schemas.checks import Article
from claimstream.schemas.verdicts import Review, Verdict, Words
from tests.support.partly import CLAIM, SENTENCES, TEXT, VERDICT, runs


def lines(renderable):
    console = Console(width=200, color_system=None)
    with console.capture() as captured:
        console.print(renderable)
    return [" ".join(line.split()) for line in captured.get().strip().splitlines()]


def test_a_claim_is_labelled_and_its_unsupported_words_are_bracketed():
    assert lines(render.verdict(VERDICT))[:2] == [
        "PARTLY The 🌉 Skerrin Bridge opened [unconfirmed: on Tuesday] after "
        "[unconfirmed: <b>four</b>] years of work.",
        "CONFIRMED",
    ]


def test_an_older_verdict_and_a_reviewed_one_have_no_marks():
    old = Verdict.model_validate(
        VERDICT.model_dump(include=set(Verdict.model_fields) - {"unsupported"})
    )
    reviewed = VERDICT.model_copy()
    reviewed.review = Review(
        verdict="unverified", note="", reviewer=None, reviewed_at=VERDICT.checked_at
    )
    for verdict in (old, reviewed):
        assert lines(render.verdict(verdict))[0] == f"UNVERIFIED {CLAIM}"


def test_each_partly_confirmed_sentence_has_a_row_of_its_own():
    assert lines(render_articles.article(Article(text=TEXT), SENTENCES))[3:] == [
        "PARTLY The 🚗 toll is a pound for [unconfirmed: a car].",
        "CONFIRMED",
        "✓ The [unconfirmed: new] bridge is 410 metres long.",
        "? The ferry will stop in May.",
    ]


@pytest.mark.parametrize(
    ("text", "phrases", "shown"),
    [
        ("a b c", ["b", "a"], "[unconfirmed: a] [unconfirmed: b] c"),
        ("a b c d", ["b c", "c d"], "a [unconfirmed: b c d]"),
        ("[red]a\n \x1b[2J ", ["\x1b[2J"], "[red]a [unconfirmed: \ufffd[2J]"),
    ],
)
def test_runs_may_be_in_any_order_and_text_stays_text(text, phrases, shown):
    assert render.marked(text, None, unsupported=runs(text, *phrases)).plain == shown


def test_a_run_beyond_the_text_marks_nothing():
    assert render.marked("a b", None, unsupported=[Words(start=7, end=9)]).plain == "a b"
