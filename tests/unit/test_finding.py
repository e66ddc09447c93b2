"""The rules of evidence, with the shipped verdict model."""

from datetime import UTC, datetime

import pytest

from claimstream.models import linear
from claimstream.rules.evidence import selection, sources
from claimstream.rules.linear import Linear
from claimstream.rules.verdict import ruling
from claimstream.rules.verdict.finding import decide, differs
from claimstream.rules.verdict.report import build_report, grade
from claimstream.schemas.checks import Article
from claimstream.schemas.dossiers import Dossier, JointReading, Opinion, Wording
from claimstream.schemas.readings import Comparison
from claimstream.schemas.verdicts import (
    ArticleVerdict,
    Correction,
    SentenceVerdict,
    Skipped,
    ToneAlert,
)
from tests.support.evidence import match, passage, reading

NOW = datetime(2026, 1, 1, tzinfo=UTC)
CLAIM = "The Skerrin Bridge opened in 1974."
OTHER = "b.example"


def finding(*readings, **dossier):
    return decide(CLAIM, Dossier(readings=readings, **dossier), linear.load("verdict"))


@pytest.mark.parametrize(
    ("readings", "verdict"),
    [
        ([], "unverified"),
        ([reading()], "unverified"),
        ([reading(supports=0.95)], "supported"),
        ([reading(refutes=0.95)], "refuted"),
        ([reading(refutes=0.99, relevance=6), reading(relevance=2)], "refuted"),
        ([reading(refutes=0.99, set_aside="is about a namesake")], "unverified"),
        ([reading(supports=0.99), reading(refutes=0.99, source=OTHER)], "mixed"),
        ([reading(supports=0.99), reading(refutes=0.6, source=OTHER)], "supported"),
        ([reading(supports=0.99), reading(refutes=0.99)], "mixed"),
        ([reading(supports=0.99), reading(calls_it_a_hoax=True, source=OTHER)], "mixed"),
        ([reading(supports=0.99, lacks=["1974"])], "unverified"),
        ([reading(supports=0.45)], "unverified"),
        ([reading(supports=0.95), reading(refutes=0.99, relevance=-1, source=OTHER)], "supported"),
    ],
)
def test_verdicts(readings, verdict):
    assert finding(*readings).verdict == verdict


def test_wording_is_shown_but_reaches_no_model():
    seen = []

    class Spy(Linear):
        def predict(self, features):
            seen.append(features)
            return super().predict(features)

    model = Spy(**dict(linear.load("verdict")))
    for chance in 0, 1:
        wording = Wording(style_fake=chance, manipulation=chance)
        found = decide(CLAIM, Dossier(readings=[reading(0.9)], wording=wording), model)
        assert found.signals["style_fake"] == chance
    assert seen and all(features == seen[0] for features in seen)


def test_firmer_and_more_relevant_evidence_gives_more_confidence():
    cases = [reading(0.9, relevance=2), reading(0.9), reading(0.99)]
    low, middle, high = (finding(case).confidence for case in cases)
    assert 0.6 <= low < middle < high < 1


def test_evidence_is_strongest_first_and_sources_count_once():
    readings = [reading(), reading(0.6), reading(0.99), reading(0.7, source=OTHER)]
    result = finding(*readings)
    assert [item.quote for item in result.evidence] == [readings[n].text for n in (2, 3, 1, 0)]
    assert result.independent_sources == 2
    assert result.explanation == "Supported by a.example and b.example."


def test_passages_that_only_decide_together_are_all_quoted():
    halves = [reading(), reading(relevance=2)]
    ids = [half.passage_id for half in halves]
    result = finding(
        *halves, together=JointReading(supports=0.99, statement=CLAIM, passage_ids=ids)
    )
    assert [item.stance for item in result.evidence] == ["supports", "supports"]
    assert result.explanation == "Supported by a.example, read together."


def test_of_passages_read_together_none_is_quoted_against_its_own_words():
    contrary, hearsay = reading(refutes=0.55), reading(set_aside="only quotes someone saying so")
    half = reading(coverage=0.5)
    ids = [passage.passage_id for passage in (contrary, hearsay, half)]
    joint = {"supports": 0.999, "statement": CLAIM, "passage_ids": ids}
    together, second = JointReading(**joint), Opinion(**joint, relevance=8)
    result = finding(contrary, hearsay, half, together=together, second_opinion=second)
    supporting = [item.quote for item in result.evidence if item.stance == "supports"]
    assert supporting[0] == half.text and contrary.text not in supporting


def test_a_contradiction_on_another_point_makes_no_conflict():
    aside = reading(refutes=0.99, source=OTHER, coverage=0)
    assert finding(reading(supports=0.99), aside).verdict != "mixed"


@pytest.mark.parametrize("side", ["supports", "refutes"])
@pytest.mark.parametrize("chance", [0.05, 0.3, 0.51, 0.7, 0.9, 0.999])
@pytest.mark.parametrize("relevance", [-5, 0, 9])
def test_a_verdict_needs_a_quote_that_takes_its_side_and_a_fair_confidence(side, chance, relevance):
    result = finding(reading(**{side: chance}, relevance=relevance))
    if result.verdict == "unverified":
        assert all(quote.stance == "neutral" for quote in result.evidence)
    else:
        assert chance > 0.5 and result.confidence >= 0.6 and result.leaning is None
        assert result.evidence[0].stance == side
    assert (result.correction is not None) == (result.verdict == "refuted")


def test_support_that_lacks_a_detail_only_leans_and_says_what_is_lacking():
    near = reading(supports=0.99, lacks=["in 1974"], relevance=5)
    result = finding(reading(), near, second_opinion=opinion(near, supports=0.99))
    assert (result.verdict, result.leaning) == ("unverified", "supported")
    assert (result.evidence[0].quote, result.evidence[0].stance) == (near.text, "neutral")
    assert result.explanation == "The nearest evidence agrees in part, but does not give “in 1974”."


def test_a_correction_is_placed_in_the_wording_that_is_shown():
    read_as = "In Gullhaven, the bridge opened in 1974."
    fault = Correction(start=read_as.index("1974"), end=len(read_as) - 1, source_says="1991")
    refuting = reading(refutes=0.99, grounds="figures", correction=fault, deciding="It was 1991.")
    result = finding(refuting, claim=read_as)
    assert CLAIM[result.correction.start : result.correction.end] == "1974"
    assert (result.correction.source_says, result.evidence[0].quote) == ("1991", "It was 1991.")


def test_an_undecided_verdict_says_why():
    result = finding(reading(set_aside="is only a prediction"))
    assert result.explanation == "The closest evidence is only a prediction."


def test_a_rating_decides_unless_firm_evidence_or_another_rating_disagrees():
    false, true = match(CLAIM, "False", "same"), match(CLAIM, "True", "same")
    rated = finding(matches=[false, match("Gulls can read.", "True")])
    assert (rated.verdict, rated.status, len(rated.fact_checks)) == ("refuted", "verified", 2)
    assert [(item.quote, item.stance) for item in rated.evidence] == [(CLAIM, "refutes")]
    assert rated.explanation == "checker.example rated this claim “False”."
    for conflict in (finding(reading(0.99), matches=[false]), finding(matches=[false, true])):
        assert (conflict.verdict, conflict.status) == ("mixed", "disputed")


def test_only_deciding_evidence_makes_a_difference():
    support = reading(0.99)
    assert not differs(finding(support), finding(support, reading()))
    assert differs(finding(support), finding(support, reading(0.8)))


@pytest.mark.parametrize(
    ("readings", "settled"),
    [
        ([reading(), reading(supports=0.99)], True),
        ([reading(refutes=0.99)], True),
        ([reading(refutes=0.6)], False),
        ([reading(supports=0.99, lacks=["1974"])], False),
        ([reading(refutes=0.99), reading(supports=0.99, source=OTHER)], False),
    ],
)
def test_when_one_passage_settles_a_claim(readings, settled):
    assert ruling.is_settled(Dossier(readings=readings), linear.load("verdict")) == settled


def test_reranking_stops_only_well_behind_a_relevant_passage():
    runs = [9, 8, 0, 0, 0, 0], [9, 0, 0, 0, 4], [-3, -11, -11, -11, -11], [9], []
    assert [selection.has_tailed_off(scores) for scores in runs] == [
        True,
        False,
        False,
        False,
        False,
    ]


def test_a_fact_that_two_texts_share_is_no_copy_but_a_long_excerpt_is():
    words = [f"word{number}" for number in range(300)]
    fact, excerpt = reading(), reading()
    texts = {fact.document_id: " ".join(words[:12]), excerpt.document_id: " ".join(words[:60])}
    own = sources.own_documents([fact, excerpt], texts, [Article(text=" ".join(words))])
    assert own == {excerpt.document_id}


def test_copies_and_one_publishers_sites_are_one_source_but_a_changed_figure_is_no_copy():
    story = "The museum had {} visitors last year, the most in all of its long and varied history."
    found = [
        passage(story.format(900), source="bbc.com"),
        passage(story.format(900), source="echo.example"),
        passage("Another story.", source="bbc.co.uk"),
        passage(story.format(300), source="squall.example"),
    ]
    repeats = sources.copies(found)
    assert sources.redundant(found, repeats) == {found[1].passage_id}
    groups = list(sources.groups(found, repeats).values())
    assert groups[0] == groups[1] == groups[2] != groups[3]


def report_on(*verdicts, tone=()):
    fields = {"claim_id": "c", "revision": 1, "claim": "c", "checked_at": NOW, "start": 0, "end": 1}
    claims = [
        ArticleVerdict(**dict(finding()) | {"verdict": label, "confidence": sure}, **fields)
        for label, sure in verdicts
    ]
    alerts = [ToneAlert(kind="one_sided", severity=level, start=0, end=1) for level in tone]
    report = build_report(Article(text="text"), claims, alerts, NOW)
    return report.trust_score, report.rated


def test_trust_scores():
    each = [("supported", 0.9), ("refuted", 0.78), ("mixed", 0.6), ("unverified", 0.5)]
    assert report_on(*each) == (68, True)
    assert report_on(*each, tone=["high", "medium", "low"]) == (52, True)
    assert report_on(*[("refuted", 1)] * 5) == (0, True)
    assert report_on(*[("unverified", 1)] * 5) == (85, False)
    assert report_on() == (50, False)
    assert [grade(score) for score in (80, 79, 60, 40, 20, 19)] == list("ABBCDF")


def test_a_sure_refutation_caps_the_score():
    supported, refuted = ("supported", 0.9), ("refuted", 0.8)
    assert report_on(supported, supported, refuted) == (59, True)
    assert report_on(supported, refuted, ("unverified", 0.5)) == (39, True)


def report_with(labels, skipped=()):
    """The first sentence is also the only key claim."""
    sentences = [
        SentenceVerdict(start=n, end=n + 1, verdict=label) for n, label in enumerate(labels)
    ]
    fields = {"claim_id": "c", "revision": 1, "claim": "c", "checked_at": NOW, "start": 0, "end": 1}
    claim = ArticleVerdict(**dict(finding()) | {"verdict": labels[0], "confidence": 0.6}, **fields)
    comparison = Comparison(sentences=sentences)
    return build_report(Article(text="text"), [claim], [], NOW, None, comparison, skipped)


@pytest.mark.parametrize(
    ("labels", "score", "letter", "rated"),
    [
        (["supported"] * 4 + ["unverified"] * 13, 100, "C", False),
        (["supported"] * 4 + ["unverified"] * 4 + [None] * 9, 100, "A", True),
        (["mixed"] + ["unverified"] * 20, 91, "C", True),
        (["mixed"] + ["supported"] * 20, 91, "B", True),
        (["supported"] * 20 + ["refuted"], 100, "B", True),
    ],
)
def test_a_good_grade_needs_half_the_facts_and_an_a_no_discrepancy(labels, score, letter, rated):
    report = report_with(labels)
    assert (report.trust_score, report.grade, report.rated) == (score, letter, rated)
    assert (report.grade_limit is None) == (letter == "A")


def test_a_skipped_claim_is_an_undecided_fact_and_bars_an_a():
    skipped = [Skipped(start=n, end=n + 1, reason="it was shed") for n in (1, 2, 3)]
    report = report_with(["supported", "supported", None], skipped)
    assert (report.grade, report.counts.unverified, report.skipped) == ("B", 2, skipped)
    assert report.sentences[-1].explanation == "Not checked: it was shed."
    assert not report_with(["supported"], skipped).rated


def test_the_same_words_under_another_title_are_still_read():
    found = [passage("It opened to traffic in 1974.", title) for title in ("Ash Bridge", "Elm Dam")]
    assert sources.redundant(found, sources.copies(found)) == set()


def opinion(of, **stance):
    return Opinion(**stance, statement="", passage_ids=[of.passage_id], relevance=of.relevance)


def test_a_second_opinion_decides_what_the_small_model_could_not():
    unsure = reading()
    assert finding(unsure).verdict == "unverified"
    found = finding(unsure, second_opinion=opinion(unsure, supports=0.99))
    assert (found.verdict, [cited.quote for cited in found.evidence]) == (
        "supported",
        [unsure.text],
    )


def test_a_second_opinion_can_stop_a_refutation():
    doubter = reading(refutes=0.9)
    assert finding(doubter).verdict == "refuted"
    assert finding(doubter, second_opinion=opinion(doubter, supports=0.999)).verdict != "refuted"


def test_a_row_of_a_table_must_support_more_firmly_than_a_sentence():
    weights = {"alone support": [1.0, 0.0]}
    as_read = Linear(labels=["supported", "unverified"], bias=[0, 0], weights=weights)

    def least_support(text):
        tried = (reading(n / 100).model_copy(update={"text": text}) for n in range(50, 100))
        verdicts = ((one, decide("It opened.", Dossier(readings=[one]), as_read)) for one in tried)
        return next(one.supports for one, found in verdicts if found.verdict == "supported")

    assert least_support("- Opened: 1974") > least_support("It opened in 1974.")


def test_no_signal_moves_a_verdict_the_wrong_way():
    model = linear.load("verdict")
    refuted, supported = map(model.labels.index, ("refuted", "supported"))
    for name, weights in model.weights.items():
        if "support" in name:
            assert weights[refuted] <= 0 <= weights[supported]
        elif "refutation" in name:
            assert weights[supported] <= 0 <= weights[refuted]
