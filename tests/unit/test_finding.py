from datetime import UTC, datetime
from itertools import count

import pytest

from claimstream.processors.decisions.copies import own_documents
from claimstream.processors.decisions.finding import differs, weigh, worth_reading
from claimstream.processors.decisions.report import build_report, grade
from claimstream.schemas.checks import Article
from claimstream.schemas.tasks import Reading
from claimstream.schemas.verdicts import ArticleVerdict

NOW = datetime(2026, 1, 1, tzinfo=UTC)
ids = count()


def reading(supports=0.0, refutes=0.0, relevance=8.0, source="a.example", own=False):
    number = next(ids)
    place = {"passage_id": number, "document_id": str(number), "url": None, "source": source}
    about = {"title": "", "published_at": None, "text": f"Passage {number}."}
    return Reading(
        **place, **about, relevance=relevance, own=own, supports=supports, refutes=refutes
    )


@pytest.mark.parametrize(
    ("readings", "verdict"),
    [
        ([], "unverified"),
        ([reading(0.3, 0.3)], "unverified"),
        ([reading(supports=0.9)], "supported"),
        ([reading(refutes=0.9)], "refuted"),
        ([reading(refutes=0.99, relevance=-2.5)], "unverified"),
        ([reading(supports=0.95), reading(refutes=0.95, source="b.example")], "mixed"),
        ([reading(0.95, relevance=10), reading(0, 0.95, relevance=6, source="b")], "mixed"),
        ([reading(supports=0.95), reading(refutes=0.95)], "supported"),
        (
            [reading(supports=0.95), reading(refutes=0.99, relevance=1, source="b.example")],
            "supported",
        ),
        ([reading(refutes=0.95), reading(supports=0.99, relevance=1)], "refuted"),
    ],
)
def test_verdicts(readings, verdict):
    assert weigh(readings).verdict == verdict


def test_evidence_is_strongest_first_and_sources_count_once():
    readings = [
        reading(),
        reading(supports=0.6),
        reading(supports=0.9),
        reading(0.7, source="b.example"),
    ]
    finding = weigh(readings)
    assert [item.quote for item in finding.evidence] == [readings[n].text for n in (2, 3, 1, 0)]
    assert (finding.independent_sources, finding.explanation) == (
        2,
        "Supported by a.example and b.example.",
    )


def test_only_deciding_evidence_makes_a_difference():
    support = reading(supports=0.9)
    assert not differs(weigh([support]), weigh([support, reading()]))
    assert differs(weigh([support]), weigh([support, reading(supports=0.8)]))


def test_an_articles_own_passages_do_not_crowd_out_the_others():
    own = [reading(relevance=9, own=True) for _ in range(2)]
    others = [reading(relevance=5) for _ in range(6)]
    assert worth_reading([reading(relevance=-9), *others, *own]) == own + others[:5]


def test_a_fact_that_two_texts_share_is_no_copy_but_a_long_excerpt_is():
    words = [f"word{number}" for number in range(300)]
    fact, excerpt = reading(), reading()
    texts = {fact.document_id: " ".join(words[:12]), excerpt.document_id: " ".join(words[:60])}
    assert own_documents([fact, excerpt], texts, [Article(text=" ".join(words))]) == {
        excerpt.document_id
    }


def report_on(*findings):
    fields = {"claim_id": "c", "revision": 1, "claim": "c", "checked_at": NOW, "start": 0, "end": 1}
    verdicts = [ArticleVerdict(**dict(weigh(readings)), **fields) for readings in findings]
    report = build_report(Article(text="text"), verdicts, NOW)
    return report.trust_score, report.rated


def test_trust_scores():
    conflict = [reading(supports=1), reading(refutes=1, source="b.example")]
    assert report_on([reading(supports=0.9)], [reading(refutes=0.8)], conflict, []) == (62, True)
    assert report_on(*[[reading(refutes=1)]] * 5) == (0, True)
    assert report_on([], []) == (94, False)
    assert report_on() == (50, False)
    assert [grade(score) for score in (80, 79, 60, 40, 20, 19)] == list("ABBCDF")
