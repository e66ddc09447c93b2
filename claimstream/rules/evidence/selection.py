"""Chooses which of the retrieved passages are read, since reading is most of a claim's cost."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, takewhile

from claimstream.rules.calibration import RELEVANCE, VERDICTS
from claimstream.rules.evidence.hoaxes import may_call_it_a_hoax
from claimstream.rules.evidence.prepared_passage import PreparedPassage
from claimstream.rules.evidence.stance import ClaimEvidence
from claimstream.schemas.dossiers import Candidate, Dossier, PassageReading
from claimstream.text.negation import negatives

READ = 5
ALWAYS_READ = 2
OTHER_SIDE = 2


def plan(claim_evidence: ClaimEvidence) -> list[Candidate]:
    """Choose the passages to read.

    One on another year or place may be listed, but does not use up another's place.
    """
    ranked = relevant(claim_evidence.candidates)
    independent = [candidate for candidate in ranked if not candidate.own]
    chosen = ranked[:2]
    for among in (ranked, independent):
        chosen += _first(candidate for candidate in among if not claim_evidence(candidate).mismatch)
    if claim_evidence.claim.goes_stale:
        chosen += _latest(claim_evidence, independent)
    return [candidate for candidate in ranked if candidate in chosen]


def trimmed(chosen: list[Candidate]) -> list[Candidate]:
    """Trim the plan, once its first passage has settled the claim.

    What remains is other documents that are related, and passages that are plainly on the claim.
    """
    return chosen[:1] + [
        candidate
        for candidate in chosen[1:]
        if candidate.relevance >= RELEVANCE.related
        if candidate.document_id != chosen[0].document_id or candidate.relevance >= RELEVANCE.strong
    ]


def other_side(
    claim_evidence: ClaimEvidence, readings: Sequence[PassageReading]
) -> list[Candidate]:
    """Once a source has taken a side, choose unread passages that are likely to disagree."""
    taking = [reading for reading in readings if reading.side and not reading.own]
    if not taking:
        return []
    read, documents = {r.passage_id for r in readings}, {r.document_id for r in taking}
    unread = [
        candidate
        for candidate in relevant(claim_evidence.candidates)
        if candidate.relevance >= RELEVANCE.related
        and not (candidate.own or candidate.passage_id in read)
        and candidate.document_id not in documents
        and claim_evidence.claim.share_in(candidate.titled) >= VERDICTS.conflict_coverage
    ]
    is_denied = bool(negatives(taking[0].text))
    hoaxes = (c for c in unread if may_call_it_a_hoax(claim_evidence.claim.text, c))
    opposed = (c for c in unread if bool(negatives(c.text)) != is_denied)
    figures = (
        c for c in unread if claim_evidence.claim.figures and _has_other_figure(claim_evidence(c))
    )
    likely = (c for c in chain(hoaxes, opposed, figures) if not claim_evidence(c).mismatch)
    return list({c.passage_id: c for c in islice(likely, OTHER_SIDE)}.values())


def relevant(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates that are relevant enough to read, the most relevant first."""
    near = [candidate for candidate in candidates if candidate.relevance >= RELEVANCE.minimum]
    return sorted(near, key=lambda candidate: -candidate.relevance)


def least_relevance(dossier: Dossier) -> float:
    """Return the relevance that a new passage needs to be read for this claim at all."""
    counting = [reading for reading in dossier.independent().readings if not reading.set_aside]
    return max([RELEVANCE.minimum, *(kept.relevance - RELEVANCE.far_behind for kept in counting)])


def _has_other_figure(prepared: PreparedPassage) -> bool:
    audits = prepared.question.audits
    return any(one.detail.figure and one.stated and not one.is_matched for one in audits)


def _first(ranked: Iterable[Candidate]) -> list[Candidate]:
    """Take the first few passages, and later ones only if plainly relevant and of a new source."""
    rest = iter(ranked)
    first = list(islice(rest, ALWAYS_READ))
    first = [c for c in first if c.relevance >= first[0].relevance - RELEVANCE.far_behind]
    if len(first) < ALWAYS_READ or first[-1].relevance < RELEVANCE.strong:
        return first
    known = {candidate.group for candidate in first}
    later = takewhile(lambda c: c.relevance >= RELEVANCE.strong, islice(rest, READ - ALWAYS_READ))
    return first + [candidate for candidate in later if candidate.group not in known]


def _latest(claim_evidence: ClaimEvidence, ranked: Sequence[Candidate]) -> list[Candidate]:
    """Pick the newest relevant passage, so that years of old stories do not crowd it out."""
    dated = [
        (candidate.published_at, place)
        for place, candidate in enumerate(ranked)
        if candidate.published_at
        and candidate.relevance >= ranked[0].relevance - RELEVANCE.far_behind
        and (claim_evidence.about is None or candidate.published_at.date() <= claim_evidence.about)
    ]
    newest = (ranked[place] for _, place in sorted(dated, key=lambda p: p[0], reverse=True))
    return list(islice((c for c in newest if not claim_evidence(c).mismatch), 1))
