"""What an LLM is shown, which of its citations count, and what its votes may do to a ruling."""

import math
from collections.abc import Sequence
from statistics import fmean

from claimstream.rules.calibration import STANCES, VERDICTS
from claimstream.rules.evidence.premises import in_context
from claimstream.rules.llm_answers import QUOTES, Judgement
from claimstream.rules.verdict.ruling import Ruling
from claimstream.schemas.dossiers import Candidate, Citation, Dossier, PassageReading, Quote, Vote
from claimstream.schemas.locators import locators_within
from claimstream.schemas.verdicts import Label
from claimstream.text import rebuttals
from claimstream.text.sentences import locate, whole_sentences

SHOWN = 10

_LEANS: dict[Label, float] = {"supported": 1, "refuted": -1}


def shown(candidates: Sequence[Candidate], characters: int) -> list[Candidate]:
    """Choose the most relevant passages that fit in an LLM's prompt.

    The claim's own article is left out, since it is not evidence for its own claims.
    """
    chosen: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.relevance):
        if not candidate.own and len(chosen) < SHOWN and len(candidate.titled) <= characters:
            chosen.append(candidate)
            characters -= len(candidate.titled)
    return chosen


def vote(model: str, judgement: Judgement, sources: dict[int, Candidate]) -> Vote:
    """Turn an LLM's judgement into a vote, keeping only quotes found in the source they name."""
    quotes = [
        Quote(document_id=source.document_id, text=span.of(source.text), stance=cited.stance)
        for cited in judgement.citations
        if (source := sources.get(cited.source)) and (span := locate(cited.quote, source.text))
    ]
    stated = judgement.confidence if math.isfinite(judgement.confidence) else 0
    confidence = min(max(stated, 0), 1)
    return Vote(
        model=model, verdict=judgement.verdict, confidence=confidence, quotes=quotes[:QUOTES]
    )


def excerpt(quote: Quote, candidates: Sequence[Candidate]) -> Candidate | None:
    """Return the quote's whole sentences, with any others that they need or that may disown them.

    Return None if no independent candidate has the quote.
    """
    for candidate in candidates:
        span = (
            locate(quote.text, candidate.text)
            if candidate.document_id == quote.document_id
            else None
        )
        if span and not candidate.own:
            start, end = whole_sentences(span, candidate.text)
            if rebuttals.casts_doubt(f"{candidate.text[:start]} {candidate.text[end:]}"):
                return candidate
            text = in_context(
                candidate.text[:start], candidate.text[start:end], candidate.text[end:]
            )
            locators = locators_within(candidate.locators, candidate.text.find(text), len(text))
            part = candidate.model_copy()
            part.text, part.locators = text, locators
            return part
    return None


def agrees(quote: Quote, reading: PassageReading) -> bool:
    """Whether our own reading bears out the stance that the LLM gave its quote."""
    is_whole = quote.stance == "refutes" or not reading.lacks
    return reading.side == quote.stance and is_whole and not reading.set_aside


def lean(votes: Sequence[Vote]) -> float:
    """All the votes as one signal, from -1 for refuted to 1 for supported."""
    return round(fmean(_LEANS.get(cast.verdict, 0) * cast.confidence for cast in votes), 3)


def with_votes(ruling: Ruling, dossier: Dossier) -> Ruling:
    """Amend the ruling by the LLMs' votes.

    A majority with a valid citation decides an unverified claim, and can dispute a decided one.
    """
    panel = dossier.llm_votes
    if not panel or not panel.votes:
        return ruling
    ruling = ruling._replace(signals=ruling.signals | {"llm": lean(panel.votes)})
    for label, side in (("supported", "supports"), ("refuted", "refutes")):
        voters = {cast.model for cast in panel.votes if cast.verdict == label}
        cited = _distinct([c for c in dossier.citations if c.model in voters and c.stance == side])
        if cited and len(voters) > len(panel.models) / 2:
            return _amended(ruling, cited)
    return ruling


def _amended(ruling: Ruling, cited: list[Citation]) -> Ruling:
    side = cited[0].stance
    label: Label = "supported" if side == "supports" else "refuted"
    strength = getattr(cited[0], side)
    quotes: list[PassageReading] = list(cited)
    if ruling.label == "unverified":
        sides = (quotes, []) if side == "supports" else ([], quotes)
        confidence = VERDICTS.citation * strength
        return Ruling(label, confidence, *sides, ruling.signals, cited_by=cited[0].model)
    rivals = ruling.refuting if side == "supports" else ruling.supporting
    apart = all(rival.group != cited[0].group for rival in rivals)
    if ruling.label not in (label, "mixed") and strength >= STANCES.firm and apart:
        sides = (quotes, rivals) if side == "supports" else (rivals, quotes)
        confidence = VERDICTS.citation * ruling.confidence
        return Ruling("mixed", confidence, *sides, ruling.signals, True, cited_by=cited[0].model)
    return ruling


def _distinct(cited: Sequence[Citation]) -> list[Citation]:
    """Return the citations without repeats, the strongest first."""
    ranked = sorted(cited, key=lambda citation: -getattr(citation, citation.stance))
    return list({(citation.document_id, citation.text): citation for citation in ranked}.values())
