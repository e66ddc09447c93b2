"""From what each report says of a clause to the clause's verdict, and to a claim's."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimstream.rules.calibration import COMPARISON
from claimstream.rules.evidence.locating import located
from claimstream.rules.verdict.explanation import listed
from claimstream.rules.verdict.finding import SUPERSEDED
from claimstream.schemas.comparisons import Counterpart, Peer
from claimstream.schemas.verdicts import (
    FLAGGED,
    Correction,
    Evidence,
    Finding,
    Label,
    SentenceVerdict,
    Stance,
    Status,
)
from claimstream.text.sentences import Span
from claimstream.text.words import content

Said = tuple[Peer, Counterpart]

_STANCES: dict[str, Stance] = {
    "confirms": "supports",
    "quotes": "supports",
    "differs": "refutes",
    "supersedes": "neutral",
}
_STATUSES: dict[Label, Status] = {"unverified": "model_only", "mixed": "disputed"}


@dataclass(frozen=True)
class Judged:
    """A clause with a fact, and what the story's reports say of it."""

    span: Span
    said: list[Said]

    def having(self, *relations: str) -> list[Said]:
        return [(peer, found) for peer, found in self.said if found.relation in relations]

    @property
    def agreeing(self) -> list[Said]:
        return self.having("confirms", "quotes")

    @property
    def differing(self) -> list[Said]:
        """The largest set of reports that give one and the same other version."""
        differing = self.having("differs")
        alike = (
            [said for said in differing if _same_version(said[1], found)] for _, found in differing
        )
        return max(alike, key=lambda said: (_is_decisive(said), _sources(said)), default=[])

    @property
    def fault(self) -> Span:
        """The words for which the differing reports have others."""
        correction = self.differing[0][1].correction
        assert correction
        return Span(correction.start, correction.end)

    @property
    def label(self) -> Label:
        agreeing, differing = self.agreeing, self.differing
        if not differing:
            return "supported" if agreeing else "unverified"
        if _is_decisive(differing):
            return "mixed" if agreeing else "refuted"
        # The article and a second source agree, so it is the other report that has slipped.
        return "supported" if agreeing else "mixed"


def sentence_verdicts(
    clauses: Sequence[Judged], text: str, otherwise: str
) -> list[SentenceVerdict]:
    """Return one sentence's verdicts, merging adjacent clauses that the same sources confirm.

    `otherwise` explains a clause of which no report says anything.
    """
    runs: list[Judged] = []
    for clause in clauses:
        if runs and _fared_alike(runs[-1], clause):
            before = runs.pop()
            runs.append(Judged(Span(before.span.start, clause.span.end), before.said + clause.said))
        else:
            runs.append(clause)
    return [_verdict(run, text, otherwise) for run in runs]


def _fared_alike(first: Judged, second: Judged) -> bool:
    if any(clause.having("differs", "supersedes") for clause in (first, second)):
        return False
    return {peer.group for peer, _ in first.said} == {peer.group for peer, _ in second.said}


def _verdict(clause: Judged, text: str, otherwise: str) -> SentenceVerdict:
    label = clause.label
    flagged = label in FLAGGED
    deciding = clause.differing if flagged else clause.agreeing
    others = [said for said in clause.said if said not in deciding]
    return SentenceVerdict(
        start=clause.span.start,
        end=clause.span.end,
        verdict=label,
        explanation=_explain(clause, text) or otherwise,
        evidence=_quotes(deciding + others),
        independent_sources=_sources(deciding),
        correction=deciding[0][1].correction if flagged else None,
    )


def claim_finding(
    span: Span, clauses: Sequence[Judged], text: str, *, is_speech: bool
) -> Finding | None:
    """What the story shows of the claim that stands there, if anything.

    With `is_speech` the claim is what someone said, which outlets that quote it do not confirm.
    """
    parts = [clause for clause in clauses if clause.span.overlaps(span)]
    flagged = [part for part in parts if part.label in FLAGGED and span.holds(part.fault)]
    if flagged:
        worst = min(flagged, key=lambda clause: FLAGGED.index(clause.label))
        verdict = _verdict(worst, text, "")
        correction = verdict.correction and verdict.correction.moved(-span.start)
        return _finding(
            worst.label,
            verdict.explanation,
            verdict.evidence,
            verdict.independent_sources,
            correction,
        )
    updated = [part for part in parts if part.having("supersedes")]
    if updated:
        verdict = _verdict(updated[0], text, "")
        finding = _finding("unverified", verdict.explanation, _as_related(verdict.evidence), 0)
        finding.signals = {SUPERSEDED: True}
        return finding
    # A report that differs on one clause does not vouch for the claim by agreeing on another.
    dissenting = {peer.document_id for clause in parts for peer, _ in clause.having("differs")}
    agreeing = [
        (peer, found)
        for clause in parts
        for peer, found in clause.agreeing
        if peer.document_id not in dissenting
    ]
    if not agreeing:
        return None
    evidence = _quotes(agreeing)
    if is_speech and not all(clause.having("confirms") for clause in parts):
        explanation = (
            f"Also quoted by {_names(agreeing)}. That shows it was said, not that it is true."
        )
        return _finding("unverified", explanation, _as_related(evidence), 0)
    if not all(clause.agreeing for clause in parts):
        explanation = (
            f"Part of this is also reported by {_names(agreeing)}. No report confirms the rest."
        )
        return _finding("unverified", explanation, _as_related(evidence), 0)
    sources = min(_sources(clause.agreeing) for clause in parts)
    return _finding("supported", f"Also reported by {_names(agreeing)}.", evidence, sources)


def name_of(peer: Peer) -> str:
    return peer.source or (f"“{peer.title}”" if peer.title else f"document {peer.document_id}")


def _finding(
    label: Label,
    explanation: str,
    evidence: list[Evidence],
    sources: int,
    correction: Correction | None = None,
) -> Finding:
    is_firm = sources > 1 or label == "refuted"
    confidence = COMPARISON.confidence_of_several if is_firm else COMPARISON.confidence_of_one
    return Finding(
        verdict=label,
        confidence=confidence,
        status=_STATUSES.get(label, "verified"),
        explanation=explanation,
        evidence=evidence,
        independent_sources=sources,
        correction=correction,
    )


def _explain(clause: Judged, text: str) -> str:
    sentences = []
    if clause.agreeing:
        verb = "reported" if clause.having("confirms") else "quoted"
        sentences.append(f"Also {verb} by {_names(clause.agreeing)}.")
    if differing := clause.differing:
        ours, theirs = _versions(differing[0][1], text)
        has = "have" if len({name_of(peer) for peer, _ in differing}) > 1 else "has"
        disagreement = f"Where this has “{ours}”, {_names(differing)} {has} “{theirs}”."
        sentences.insert(0 if clause.label in FLAGGED else len(sentences), disagreement)
    for peer, found in clause.having("supersedes")[-1:]:
        ours, theirs = _versions(found, text)
        sentences.append(f"Superseded: for “{ours}”, {name_of(peer)} later reported “{theirs}”.")
    return " ".join(sentences)


def _versions(found: Counterpart, text: str) -> tuple[str, str]:
    assert found.correction
    return text[found.correction.start : found.correction.end], found.correction.source_says


def _same_version(first: Counterpart, other: Counterpart) -> bool:
    """Whether two reports give the same version for the same words of the article.

    "Sánchez" and "Linda Sanchez" count as the same.
    """
    assert first.correction and other.correction
    shorter, longer = sorted(
        (content(found.correction.source_says) for found in (first, other) if found.correction),
        key=len,
    )
    places = [Span(found.start, found.end) for found in (first.correction, other.correction)]
    return places[0].overlaps(places[1]) and shorter <= longer


def _is_decisive(said: list[Said]) -> bool:
    """Whether the differing reports refute the clause, rather than only dispute it.

    That takes two independent sources or a primary one, reporting the same occasion.
    """
    has_weight = _sources(said) > 1 or any(peer.tier == "primary" for peer, _ in said)
    return has_weight and any(found.is_borne_out for _, found in said)


def _sources(said: list[Said]) -> int:
    return len({peer.group for peer, _ in said})


def _names(said: list[Said]) -> str:
    return listed(list(dict.fromkeys(name_of(peer) for peer, _ in said)))


def _quotes(said: list[Said]) -> list[Evidence]:
    """Return the reports' quotes as evidence, without repeats."""
    cited = {
        (peer.document_id, quote, _STANCES[found.relation]): peer
        for peer, found in said
        for quote in found.quotes
    }
    return [
        located(Evidence(**dict(peer), quote=quote, stance=stance), peer.text, peer.locators)
        for (_, quote, stance), peer in cited.items()
    ]


def _as_related(evidence: list[Evidence]) -> list[Evidence]:
    return [quote.as_neutral() for quote in evidence]
