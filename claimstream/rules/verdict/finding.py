"""Turns a dossier's texts and tables into a finding. docs/design/rules.md explains the rules."""

from claimstream.identity import page_key, source_of
from claimstream.rules.calibration import RELEVANCE, VERDICTS
from claimstream.rules.evidence.quotes import located
from claimstream.rules.factchecks.relation import implied_verdict
from claimstream.rules.linear import Linear
from claimstream.rules.reading.weigh import confirmed_share, independent_sources, unsupported, weigh
from claimstream.rules.verdict import citations, clusters, explanation
from claimstream.rules.verdict.clusters import placed, placed_words
from claimstream.rules.verdict.explanation import quoted
from claimstream.rules.verdict.ruling import Ruling, rule
from claimstream.schemas.dossiers import Dossier, PassageReading, TableReading
from claimstream.schemas.verdicts import (
    Correction,
    Evidence,
    Finding,
    Label,
    Match,
    Stance,
    Status,
    Words,
)
from claimstream.text.sentences import Span

CHERRY_PICKING = "cherry_picking"

SUPERSEDED = "superseded"
"""The signal of a finding on a figure that a later report has updated."""

_STANCES: dict[Label, Stance] = {"supported": "supports", "refuted": "refutes", "mixed": "neutral"}


def with_table(finding: Finding, table: TableReading, read: str, shown: str) -> Finding:
    """Add a table's reading to the finding.

    Where a table decides, no passage has been read, so only a fact-check can disagree. A correction
    is moved from the wording that was `read` to the one that is `shown`.
    """
    evidence = table.evidence
    source = source_of(evidence.url)
    name = f"the table “{evidence.title}”" + (f" from {source}" if source else "")
    amended = finding.model_copy()
    if table.unsupported and finding.verdict == "unverified":
        rest = quoted([read[run.start : run.end] for run in table.unsupported])
        amended.explanation = f"Part of this is confirmed by {name}. {evidence.working} "
        amended.explanation += f"It does not show {rest}."
        amended.evidence, amended.leaning = [evidence.as_neutral(), *finding.evidence], None
        amended.unsupported = placed_words(table.unsupported, read, shown)
        return amended
    if not table.decides:
        amended.evidence = [*finding.evidence, evidence.as_neutral()]
        if not finding.evidence:
            amended.explanation = f"The nearest is {name}. {evidence.working}"
        return amended
    label: Label = "supported" if evidence.stance == "supports" else "refuted"
    verb = "Supported" if label == "supported" else "Contradicted"
    explanation = f"{verb} by {name}. {evidence.working}"
    is_disputed = finding.verdict not in ("unverified", label)
    if finding.verdict != "unverified":
        explanation += f" {finding.explanation}"
    amended.verdict = "mixed" if is_disputed else label
    amended.confidence = VERDICTS.mixed if is_disputed else VERDICTS.table
    amended.status = "disputed" if is_disputed else "verified"
    amended.explanation = explanation
    amended.evidence = [evidence, *finding.evidence]
    amended.independent_sources = independent_sources(
        quote for quote in amended.evidence if quote.stance != "neutral"
    )
    amended.correction = table.correction and placed(table.correction, read, shown)
    amended.leaning, amended.unsupported = None, []
    if table.is_cherry_picked:
        amended.fallacies = [*finding.fallacies, CHERRY_PICKING]
    return amended


def decide(claim: str, dossier: Dossier, model: Linear, *, in_article: bool = False) -> Finding:
    """Decide the claim from its dossier.

    `claim` is the wording that will be shown, in which any correction is placed. For a claim
    `in_article`, other outlets' news reports are peers, of which one alone cannot refute it.
    """
    dossier = _without_fact_check_pages(dossier)
    ruling = citations.with_votes(rule(dossier, model), dossier)
    rated = [
        (match, label)
        for match in dossier.matches
        if (label := implied_verdict(match, dossier.negations))
    ]
    if rated:
        ruling = _with_ratings(ruling, rated)
    distinct = list if ruling.jointly else _distinct
    deciding = (
        [_cite_rating(match, label) for match, label in rated]
        + [_cite(quoted, "supports") for quoted in distinct(ruling.supporting)]
        + [_cite(quoted, "refutes") for quoted in distinct(ruling.refuting)]
    )
    missing, label = _unsupported(ruling, dossier), ruling.label
    explained = explanation.explain(ruling, rated, dossier, missing)
    peers = {reading.document_id for reading in dossier.readings if in_article and reading.is_news}
    if label == "refuted" and (label := weigh([], deciding, peers)) == "mixed":
        explained += " One report alone does not settle which is right."
    status: Status = "disputed" if ruling.disputed or label != ruling.label else "verified"
    finding = Finding(
        verdict=label,
        confidence=round(ruling.confidence, 3),
        status="model_only" if ruling.label == "unverified" else status,
        explanation=explained,
        evidence=deciding + [_cite(reading, "neutral") for reading in _related(ruling, dossier)],
        correction=_correction(claim, ruling, rated, dossier),
        unsupported=clusters.placed_words(missing, dossier.claim, claim),
        leaning=ruling.nearest.leaning if ruling.nearest else None,
        independent_sources=independent_sources(deciding),
        fact_checks=[
            check
            for check in dossier.matches
            if check.relation != "related" or check.score >= RELEVANCE.matching
        ],
        fallacies=dossier.wording.fallacies,
        signals=dict(ruling.signals),
        degraded=_degraded(dossier),
        trace=dossier.research.steps if dossier.research else [],
        diagnostics=dossier.diagnostics,
    )
    return with_table(finding, dossier.table, dossier.claim, claim) if dossier.table else finding


def differs(first: Finding, other: Finding) -> bool:
    """Whether the verdict, the evidence that decides it, or a rating of the claim has changed."""

    def substance(finding: Finding) -> object:
        quotes = {
            (cited.document_id, cited.quote, cited.stance)
            for cited in finding.evidence
            if cited.stance != "neutral"
        }
        ratings = ratings_of_the_claim(finding)
        # For an unverified claim, "nothing found" is a change from "could not search or read".
        providers = {step.provider for step in finding.trace} - {None}
        looked = finding.verdict == "unverified" and (
            bool(providers),
            providers & {*finding.degraded},
        )
        unread = (
            finding.verdict == "unverified" and explanation.READING_MODELS.keys() & finding.degraded
        )
        superseded = SUPERSEDED in finding.signals
        marks = finding.correction, finding.unsupported, finding.leaning, superseded
        return finding.verdict, quotes, ratings, looked, unread, marks

    return substance(first) != substance(other)


def ratings_of_the_claim(finding: Finding) -> set[tuple[str, str | None]]:
    return {
        (match.fact_check_id, match.rating)
        for match in finding.fact_checks
        if match.relation != "related"
    }


def run_details(finding: Finding) -> dict[str, object]:
    """Return the fields that describe the latest run, which can change without a new revision."""
    return {
        name: getattr(finding, name) for name in ("signals", "degraded", "trace", "diagnostics")
    }


def _unsupported(ruling: Ruling, dossier: Dossier) -> list[Words]:
    """Return the words of an undecided claim that no passage has, if one has half of the rest."""
    whole = Span(0, len(dossier.claim))
    related = [reading for reading in _related(ruling, dossier) if not reading.set_aside]
    partial = [one for one in related if confirmed_share([one], whole, dossier.claim) >= 0.5]
    is_against = ruling.nearest is not None and ruling.nearest.leaning == "refuted"
    if ruling.label != "unverified" or is_against or not partial:
        return []
    return unsupported(partial, whole, dossier.claim)


def _related(ruling: Ruling, dossier: Dossier) -> list[PassageReading]:
    """Return the related readings that decide nothing. Any that the finding leans on is first."""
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
    best = ruling.refuting[:1]
    marked = [*best, dossier.together] if ruling.jointly else best
    if found := next((read.correction for read in marked if read and read.correction), None):
        return clusters.placed(found, dossier.claim, claim)
    # A fact-check of the opposite claim, if it rates that true, has the words to put instead.
    ratings = [
        match.claim if match.relation == "opposite" else match.rating or "" for match, _ in rated
    ]
    says = [*(reading.quote for reading in ruling.refuting), *ratings]
    return Correction(start=0, end=len(claim), source_says=says[0])


def _degraded(dossier: Dossier) -> list[str]:
    providers = dossier.research.degraded if dossier.research else []
    llms = dict.fromkeys(failure.model for failure in dossier.diagnostics)
    return [*dossier.lacks, *providers, *llms]


def _without_fact_check_pages(dossier: Dossier) -> Dossier:
    """Drop the passages from pages that fact-check this very claim.

    Such a page repeats the claim, and only its rating says what it concluded.
    """
    pages = {page_key(match.url) for match in dossier.matches if match.relation == "same"} - {None}
    read = [*dossier.readings, *dossier.citations]
    dropped = {reading.passage_id for reading in read if page_key(reading.url) in pages}
    if not dropped:
        return dossier
    others = [reading for reading in dossier.readings if reading.passage_id not in dropped]
    untouched = all(dropped.isdisjoint(joint.passage_ids) for joint in dossier.joint_readings)
    cited = [citation for citation in dossier.citations if citation.passage_id not in dropped]
    kept = dossier.model_copy()
    kept.readings, kept.citations = others, cited
    if not untouched:
        kept.together, kept.parts, kept.second_opinion = None, [], None
    return kept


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


def _distinct(readings: list[PassageReading]) -> list[PassageReading]:
    """Drop each reading that contains an earlier one's text, which it took in for context."""
    return [
        reading
        for reading in readings
        if not any(
            other.document_id == reading.document_id and other.text in reading.text
            for other in readings[: readings.index(reading)]
        )
    ]


def _cite(reading: PassageReading, stance: Stance) -> Evidence:
    evidence = Evidence(**dict(reading) | {"quote": reading.quote, "stance": stance})
    return located(evidence, reading.text, reading.locators)


def _cite_rating(match: Match, label: Label) -> Evidence:
    return Evidence(
        **dict(match), document_id=match.fact_check_id, quote=match.claim, stance=_STANCES[label]
    )
