"""Puts what memory shows of an article's claim together with what its story shows."""

from collections.abc import Iterable

from claimstream.rules.calibration import VERDICTS
from claimstream.rules.reading.weigh import independent_sources
from claimstream.rules.verdict.finding import SUPERSEDED
from claimstream.schemas.verdicts import FLAGGED, Finding, Label

GRAVEST_FIRST: tuple[Label, ...] = ("refuted", "mixed", "supported", "unverified")


def gravest(findings: Iterable[Finding | None]) -> Finding | None:
    """Return the gravest of the stories' findings, where several articles make one claim."""
    return min(
        filter(None, findings),
        key=lambda finding: GRAVEST_FIRST.index(finding.verdict),
        default=None,
    )


def with_story(memory: Finding, story: Finding | None) -> Finding:
    if story is None:
        return memory
    if story.verdict == "unverified":
        # A later source that has the newer figure is no reason to blame the article.
        is_updated = SUPERSEDED in story.signals and memory.verdict in FLAGGED
        if memory.verdict != "unverified" and not is_updated:
            return memory
        return _led_by(story, memory, second_counts=False)
    if memory.verdict == "unverified" or (
        memory.verdict != story.verdict and memory.confidence < VERDICTS.sure
    ):
        return _led_by(story, memory, second_counts=False)
    both = _led_by(story, memory, second_counts=True)
    if memory.verdict == story.verdict:
        both.confidence = max(memory.confidence, story.confidence)
        return both
    if memory.verdict == "refuted":
        # Reference evidence or a fact-checker outweighs the outlets, which may all have erred.
        refuted = _led_by(memory, story, second_counts=True)
        refuted.correction = story.correction or memory.correction
        refuted.independent_sources = memory.independent_sources
        return refuted
    both.verdict, both.status, both.unsupported = "mixed", "disputed", []
    return both


def _led_by(first: Finding, second: Finding, *, second_counts: bool) -> Finding:
    """Merge two findings under the first one's verdict.

    Unless `second_counts`, the second's quotes become neutral, and its explanation and its count of
    sources are dropped.
    """
    quoted = {(quote.document_id, quote.quote) for quote in first.evidence}
    others = [quote for quote in second.evidence if (quote.document_id, quote.quote) not in quoted]
    explanation, sources = first.explanation, first.independent_sources
    if second_counts:
        explanation += f" {second.explanation}"
        deciding = [quote for quote in first.evidence + others if quote.stance != "neutral"]
        # A story's quotes may be of different clauses, which no one source has together.
        sources = min(sources + second.independent_sources, independent_sources(deciding))
    else:
        others = [quote.as_neutral() for quote in others]
    return Finding(
        verdict=first.verdict,
        confidence=first.confidence,
        status=first.status,
        explanation=explanation,
        evidence=first.evidence + others,
        independent_sources=sources,
        correction=first.correction,
        unsupported=first.unsupported,
        leaning=first.leaning,
        fact_checks=first.fact_checks + second.fact_checks,
        fallacies=first.fallacies + second.fallacies,
        signals=first.signals | second.signals,
        degraded=first.degraded + second.degraded,
        trace=first.trace + second.trace,
        diagnostics=first.diagnostics + second.diagnostics,
    )
