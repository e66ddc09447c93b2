"""Weighs a dossier into a finding. docs/verdicts.md explains the rules."""

from claimstream.identity import page_key, publisher_of, source_of
from claimstream.rules.calibration import RELEVANCE, VERDICTS
from claimstream.rules.evidence.locating import located
from claimstream.rules.factchecks.relation import implied
from claimstream.rules.linear import Linear
from claimstream.rules.verdict import citations, corrections, explanation
from claimstream.rules.verdict.ruling import Ruling, rule
from claimstream.rules.verdict.tables import with_table
from claimstream.schemas.dossiers import Dossier, Reading
from claimstream.schemas.verdicts import Correction, Evidence, Finding, Label, Match, Stance, Status

SUPERSEDED = "superseded"
"""The signal of a finding on a figure that a later report has updated."""

_STANCES: dict[Label, Stance] = {"supported": "supports", "refuted": "refutes", "mixed": "neutral"}


def weigh(claim: str, dossier: Dossier, model: Linear) -> Finding:
    """`claim` is the wording that will be shown, in which a correction is placed."""
    dossier = _without_reviews(dossier)
    ruling = citations.with_votes(rule(claim, dossier, model), dossier)
    rated = [
        (match, label) for match in dossier.matches if (label := implied(match, dossier.negations))
    ]
    if rated:
        ruling = _with_ratings(ruling, rated)
    deciding = ruling.supporting + ruling.refuting
    sources = {one.group for one in deciding} | {_publisher(match) for match, _ in rated}
    distinct = list if ruling.jointly else _distinct
    status: Status = "disputed" if ruling.disputed else "verified"
    finding = Finding(
        verdict=ruling.label,
        confidence=round(ruling.confidence, 3),
        status="model_only" if ruling.label == "unverified" else status,
        explanation=explanation.explain(ruling, rated, dossier),
        evidence=[_cite_rating(match, label) for match, label in rated]
        + [_cite(one, "supports") for one in distinct(ruling.supporting)]
        + [_cite(one, "refutes") for one in distinct(ruling.refuting)]
        + [_cite(reading, "neutral") for reading in _related(ruling, dossier)],
        correction=_correction(claim, ruling, rated, dossier),
        leaning=ruling.nearest.leaning if ruling.nearest else None,
        independent_sources=len(sources),
        fact_checks=[
            m for m in dossier.matches if m.relation != "related" or m.score >= RELEVANCE.matching
        ],
        fallacies=dossier.wording.fallacies,
        signals=dict(ruling.signals),
        degraded=_degraded(dossier),
        trace=dossier.research.steps if dossier.research else [],
        diagnostics=dossier.diagnostics,
    )
    return with_table(finding, dossier.table, dossier.claim, claim) if dossier.table else finding


def differs(one: Finding, other: Finding) -> bool:
    """Whether the verdict, the evidence that decides it, or a rating of the claim has changed."""

    def substance(finding: Finding) -> object:
        quotes = {
            (e.document_id, e.quote, e.stance) for e in finding.evidence if e.stance != "neutral"
        }
        ratings = ratings_of_the_claim(finding)
        # "Nothing found" is news after "could not look".
        providers = {step.provider for step in finding.trace} - {None}
        looked = finding.verdict == "unverified" and (
            bool(providers),
            providers & {*finding.degraded},
        )
        unread = (
            finding.verdict == "unverified" and explanation.READING_MODELS.keys() & finding.degraded
        )
        superseded = SUPERSEDED in finding.signals
        marks = finding.correction, finding.leaning, superseded
        return finding.verdict, quotes, ratings, looked, unread, marks

    return substance(one) != substance(other)


def ratings_of_the_claim(finding: Finding) -> set[tuple[str, str | None]]:
    return {(m.fact_check_id, m.rating) for m in finding.fact_checks if m.relation != "related"}


def attempt(finding: Finding) -> dict[str, object]:
    """The fields that tell of the latest run, which made no revision if it changed nothing."""
    return {
        name: getattr(finding, name) for name in ("signals", "degraded", "trace", "diagnostics")
    }


def _related(ruling: Ruling, dossier: Dossier) -> list[Reading]:
    """What decides nothing. Any that the finding leans on is first."""
    nearest = [ruling.nearest.reading] if ruling.nearest else []
    shown = {reading.passage_id for reading in ruling.supporting + ruling.refuting + nearest}
    return nearest + [
        reading
        for reading in dossier.readings
        if reading.passage_id not in shown and reading.relevance >= RELEVANCE.related
    ]


def _correction(
    claim: str, ruling: Ruling, rated: list[tuple[Match, Label]], dossier: Dossier
) -> Correction | None:
    if ruling.label != "refuted":
        return None
    if ruling.refuting and (found := ruling.refuting[0].correction):
        return corrections.placed(found, dossier.claim, claim)
    # A fact-check of the opposite claim, if it rates that true, has the words to put instead.
    ratings = [m.claim if m.relation == "opposite" else m.rating or "" for m, _ in rated]
    says = [*(reading.quote for reading in ruling.refuting), *ratings]
    return Correction(start=0, end=len(claim), source_says=says[0])


def _degraded(dossier: Dossier) -> list[str]:
    providers = dossier.research.degraded if dossier.research else []
    llms = dict.fromkeys(one.model for one in dossier.diagnostics)
    return [*dossier.lacks, *providers, *llms]


def _without_reviews(dossier: Dossier) -> Dossier:
    """A page that reviews this very claim repeats it. Only its rating says what it concluded."""
    pages = {page_key(one.url) for one in dossier.matches if one.relation == "same"} - {None}
    read = [*dossier.readings, *dossier.citations]
    reviews = {one.passage_id for one in read if page_key(one.url) in pages}
    if not reviews:
        return dossier
    others = [one for one in dossier.readings if one.passage_id not in reviews]
    untouched = all(reviews.isdisjoint(one.passage_ids) for one in dossier.joint_readings)
    dropped: dict[str, object] = (
        {} if untouched else {"together": None, "parts": [], "second_opinion": None}
    )
    cited = [one for one in dossier.citations if one.passage_id not in reviews]
    return dossier.model_copy(update={"readings": others, "citations": cited} | dropped)


def _with_ratings(ruling: Ruling, rated: list[tuple[Match, Label]]) -> Ruling:
    """A fact-checker's rating stands, unless another, or firm evidence, says the opposite."""
    labels = {label for _, label in rated}
    firm = ruling.label in ("supported", "refuted") and ruling.confidence >= VERDICTS.sure
    if {"supported", "refuted"} <= labels | ({ruling.label} if firm else set()):
        return ruling._replace(
            label="mixed", confidence=VERDICTS.mixed, disputed=True, nearest=None
        )
    label = labels.pop() if len(labels) == 1 else "mixed"
    if label == ruling.label:
        return ruling._replace(confidence=max(ruling.confidence, VERDICTS.fact_check))
    return Ruling(label, VERDICTS.fact_check, [], [], ruling.signals)


def _distinct(readings: list[Reading]) -> list[Reading]:
    """A passage that took in its neighbour for context need not be quoted beside it as well."""
    return [
        one
        for one in readings
        if not any(
            other.document_id == one.document_id and other.text in one.text
            for other in readings[: readings.index(one)]
        )
    ]


def _publisher(match: Match) -> str:
    return publisher_of(source_of(match.url)) or f"fact-check {match.fact_check_id}"


def _cite(reading: Reading, stance: Stance) -> Evidence:
    evidence = Evidence(**dict(reading) | {"quote": reading.quote, "stance": stance})
    return located(evidence, reading.text, reading.locators)


def _cite_rating(match: Match, label: Label) -> Evidence:
    return Evidence(
        **dict(match), document_id=match.fact_check_id, quote=match.claim, stance=_STANCES[label]
    )
