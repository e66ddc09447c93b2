"""Sums up the verdicts on an article's sentences and claims."""

from collections.abc import Sequence
from datetime import datetime

from claimstream.identity import digest, page_key
from claimstream.rules.calibration import VERDICTS
from claimstream.rules.verdict.explanation import counted
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Comparison
from claimstream.schemas.history import ScoreStep
from claimstream.schemas.verdicts import (
    FLAGGED,
    ArticleVerdict,
    Grade,
    Report,
    SentenceVerdict,
    ToneAlert,
    Verdict,
)

NO_CLAIMS_SCORE = 50
REFUTED_SCORE = 59
"""The highest score of an article with a sure refutation."""
HALF_REFUTED_SCORE = 39
"""The highest score if, in addition, at least half of the decided claims are refuted."""
LEAST_DECIDED = 0.2
"""The share of its facts that must be supported for an article with no flag to be rated."""
_TONE_PENALTY = {"high": 10, "medium": 5, "low": 2}
_GRADES: tuple[tuple[int, Grade], ...] = ((80, "A"), (60, "B"), (40, "C"), (20, "D"), (0, "F"))


def article_id(article: Article) -> str:
    return article.id or digest("article", page_key(article.url) or article.text)


def trust_score(verdicts: Sequence[Verdict], tone: Sequence[ToneAlert]) -> int:
    if not verdicts:
        return NO_CLAIMS_SCORE
    lost = sum(map(_penalty, verdicts)) + sum(_TONE_PENALTY[alert.severity] for alert in tone)
    return max(0, min(round(100 - lost), _cap(verdicts)))


def score_steps(verdicts: Sequence[Verdict], tone: Sequence[ToneAlert]) -> list[ScoreStep]:
    """Return the steps that add up to `trust_score`, each with its reason."""
    if not verdicts:
        return [ScoreStep(reason="No claim was checked", points=NO_CLAIMS_SCORE)]
    steps = [ScoreStep(reason="Every article starts with", points=100)]
    for label in ("refuted", "mixed", "unverified"):
        if alike := [claim for claim in verdicts if claim.verdict == label]:
            reason = counted(len(alike), f"{label} claim")
            steps.append(ScoreStep(reason=reason, points=-round(sum(map(_penalty, alike)), 1)))
    if tone:
        lost = sum(_TONE_PENALTY[alert.severity] for alert in tone)
        steps.append(ScoreStep(reason=counted(len(tone), "tone alert"), points=-lost))
    left = round(trust_score(verdicts, tone) - sum(step.points for step in steps), 1)
    if abs(left) >= 1:
        reason = "A sure refutation caps the score" if left < 0 else "The score stops at zero"
        steps.append(ScoreStep(reason=reason, points=left))
    return steps


def grade(score: int) -> Grade:
    return next(letter for least, letter in _GRADES if score >= least)


def build_report(
    article: Article,
    verdicts: Sequence[ArticleVerdict],
    tone: Sequence[ToneAlert],
    now: datetime,
    not_checked: str | None = None,
    comparison: Comparison | None = None,
) -> Report:
    comparison = comparison or Comparison()
    score = trust_score(verdicts, tone)
    sentences = _with_claims(comparison.sentences, verdicts)
    return Report(
        article_id=article_id(article),
        url=article.url,
        title=article.title or "",
        text=article.text or "",
        partial=article.partial,
        transcribed_from=article.transcribed_from,
        not_checked=None if verdicts else not_checked,
        trust_score=score,
        grade=grade(score),
        rated=bool(verdicts) and _is_enough_decided(sentences),
        claims=list(verdicts),
        sentences=sentences,
        compared_with=comparison.compared_with,
        not_compared=comparison.not_compared,
        tone=list(tone),
        checked_at=now,
    )


def _cap(verdicts: Sequence[Verdict]) -> int:
    decided = [claim for claim in verdicts if claim.verdict != "unverified"]
    refuted = [claim for claim in decided if claim.verdict == "refuted"]
    if not any(claim.confidence >= VERDICTS.sure for claim in refuted):
        return 100
    return HALF_REFUTED_SCORE if 2 * len(refuted) >= len(decided) else REFUTED_SCORE


def _is_enough_decided(sentences: Sequence[SentenceVerdict]) -> bool:
    labels = [sentence.verdict for sentence in sentences if sentence.verdict]
    if any(label in FLAGGED for label in labels):
        return True
    return labels.count("supported") >= LEAST_DECIDED * len(labels)


def _with_claims(
    sentences: Sequence[SentenceVerdict], claims: Sequence[ArticleVerdict]
) -> list[SentenceVerdict]:
    """Replace clauses' verdicts with their claim's, where memory or an editor knew more."""
    shown = list(sentences)
    for claim in claims:
        parts = [part for part in shown if part.start < claim.end and claim.start < part.end]
        if _says_more(claim, parts):
            shown = [part for part in shown if part not in parts] + [_as_sentence(claim, parts)]
    return sorted(shown, key=lambda sentence: sentence.start)


def _says_more(claim: ArticleVerdict, parts: Sequence[SentenceVerdict]) -> bool:
    labels = {part.verdict for part in parts} - {None}
    if claim.review or not labels:
        return True
    if claim.verdict in FLAGGED:
        return claim.verdict not in labels and "refuted" not in labels
    return claim.verdict == "supported" and "unverified" in labels and labels.isdisjoint(FLAGGED)


def _as_sentence(claim: ArticleVerdict, parts: Sequence[SentenceVerdict]) -> SentenceVerdict:
    return SentenceVerdict(
        start=min([claim.start, *(part.start for part in parts)]),
        end=max([claim.end, *(part.end for part in parts)]),
        verdict=claim.verdict,
        explanation=claim.explanation,
        evidence=claim.evidence,
        independent_sources=claim.independent_sources,
        correction=claim.correction and claim.correction.moved(claim.start),
    )


def _penalty(verdict: Verdict) -> float:
    return {
        "supported": 0,
        "refuted": 25 * verdict.confidence,
        "mixed": 15 * verdict.confidence,
        "unverified": 3,
    }[verdict.verdict]
