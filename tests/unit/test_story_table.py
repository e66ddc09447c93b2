"""A story's table of facts, from its reports' findings."""

from datetime import UTC, datetime, timedelta

from claimstream.rules.stories.summary import Member, story
from claimstream.rules.stories.wordings import Wording
from claimstream.schemas.edits import Edit
from claimstream.schemas.verdicts import Correction, Evidence, Finding

NOW = datetime(2026, 6, 10, tzinfo=UTC)
PRICE = "The ferry will cost {} million."
BUILDER = "It is built by {}."


def member(name, hour, group=None):
    return Member(
        document_id=name,
        title=f"By {name}",
        url=f"https://{name}.example/",
        source=f"{name}.example",
        published_at=NOW + timedelta(hours=hour),
        group=group or name,
        opening="",
    )


MEMBERS = [member("a", 0), member("b", 1), member("c", 2), member("d", 3, group="c")]


def slip(name, sentence, ours, theirs, against, kind="figure", **fields):
    text = sentence.format(ours)
    start = text.index(ours)
    about = {"url": None, "title": "", "published_at": None, "stance": "refutes"}
    finding = Finding(
        verdict="mixed",
        confidence=0.6,
        status="disputed",
        explanation="",
        evidence=[
            Evidence(document_id=other, quote=sentence.format(theirs), **about) for other in against
        ],
        independent_sources=len(against),
        correction=Correction(start=start, end=start + len(ours), source_says=theirs),
        signals={"discrepancy": kind} if kind else {},
    )
    named = {"claim_id": name + ours, "cluster": name + ours, "check_id": name, "document_id": name}
    return Wording(**named, text=text, worth=1, story_finding=finding, **fields)


def rows(*wordings, edits=()):
    return story("s", MEMBERS, wordings, edits, NOW).discrepancies


def versions(row):
    return [(one.says, one.documents, one.independent_sources) for one in row.versions]


def test_both_sides_of_a_fact_are_one_row_that_blames_the_lone_version():
    (row,) = rows(slip("b", PRICE, "5.7", "7.5", "a"), slip("a", PRICE, "7.5", "5.7", "bcd"))
    assert row.source == "a.example"
    assert versions(row) == [("7.5", ["a"], 1), ("5.7", ["b", "c", "d"], 2)]


def test_two_facts_are_two_rows_with_a_spelling_last_in_any_order():
    spelling = slip("a", BUILDER, "Norvic", "Norvik", "bcd", "spelling")
    figure = slip("a", PRICE, "7.5", "5.7", "b")
    for wordings in (spelling, figure), (figure, spelling):
        assert [row.claim for row in rows(*wordings)] == [figure.text, spelling.text]


def test_a_doubtful_slip_is_a_row_only_once_an_editor_confirms_it():
    assert rows(slip("a", PRICE, "7.5", "5.7", "b", kind=None)) == []
    (row,) = rows(slip("a", PRICE, "7.5", "5.7", "b", kind=None, reviewed_as="refuted"))
    assert row.reviewed_as == "refuted"


def test_a_corrected_slip_is_open_again_when_another_outlet_repeats_it():
    mended = slip("a", PRICE, "7.5", "5.7", "b", is_mended=True)
    edit = Edit(
        document_id="a",
        source="a.example",
        claim_id=mended.claim_id,
        edited_at=NOW,
        was=mended.text,
        now=PRICE.format("5.7"),
        was_words="7.5",
        now_words="5.7",
        is_noted=True,
    )
    assert [row.mended_at for row in rows(mended, edits=[edit])] == [NOW]
    (row,) = rows(mended, slip("c", PRICE, "7.5", "5.7", "b"), edits=[edit])
    assert (row.source, row.mended_at) == ("c.example", None)
    assert versions(row) == [("7.5", ["c"], 1), ("5.7", ["a", "b"], 2)]
