"""Sums up the verdicts on an article's sentences and claims."""

from collections.abc import Sequence
from datetime import datetime

from claimstream.identity import digest, page_key
from claimstream.rules.calibration import VERDICTS
from claimstream.rules.verdict.explanation import counted
from claimstream.schemas.checks import Article, ScoreStep
from claimstream.schemas.readings import Comparison
from claimstream.schemas.verdicts import (
    FLAGGED,
    ArticleVerdict,
    Grade,
    Label,
    Report,
    SentenceVerdict,
    Skipped,
    ToneAlert,
    Verdict,
)

NO_CLAIMS_SCORE = 50
REFUTED_SCORE = 59
"""The highest score of an article with a sure refutation."""
HALF_REFUTED_SCORE = 39
"""The highest score if, in addition, at least half of the decided claims are refuted."""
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


def grade_limit(facts: Sequence[Label], skipped: int) -> tuple[Grade, str]:
    """Return the best grade that an article's facts allow, and the reason if it is not an A.

    The score starts at 100 and only falls, so by itself it rewards what could not be checked.
    """
    decided = len(facts) - facts.count("unverified")
    if 2 * decided < len(facts):
        return "C", f"fewer than half of the facts were decided ({decided} of {len(facts)})"
    if any(label in FLAGGED for label in facts):
        return "B", "a discrepancy is open"
    if skipped:
        return "B", "a key claim was skipped"
    return "A", ""


def build_report(
    article: Article,
    verdicts: Sequence[ArticleVerdict],
    tone: Sequence[ToneAlert],
    now: datetime,
    not_checked: str | None = None,
    comparison: Comparison | None = None,
    skipped: Sequence[Skipped] = (),
) -> Report:
    comparison = comparison or Comparison()
    score = trust_score(verdicts, tone)
    sentences = _with_claims(comparison.sentences, verdicts, skipped)
    facts = [sentence.verdict for sentence in sentences if sentence.verdict]
    best, why_no_better = grade_limit(facts, len(skipped))
    return Report(
        article_id=article_id(article),
        url=article.url,
        title=article.title or "",
        text=article.text or "",
        partial=article.partial,
        transcribed_from=article.transcribed_from,
        not_checked=None if verdicts else not_checked,
        trust_score=score,
        grade=max(grade(score), best),
        grade_limit=why_no_better if grade(score) < best else None,
        rated=bool(verdicts) and (best != "C" or any(label in FLAGGED for label in facts)),
        claims=list(verdicts),
        skipped=list(skipped),
        sentences=sentences,
        compared_with=comparison.compared_with,
        not_compared=comparison.not_compared,
        coverage=comparison.coverage,
        omitted=comparison.omitted,
        tone=list(tone),
        checked_at=now,
    )


def _cap(verdicts: Sequence[Verdict]) -> int:
    decided = [claim for claim in verdicts if claim.verdict != "unverified"]
    refuted = [claim for claim in decided if claim.verdict == "refuted"]
    if not any(claim.confidence >= VERDICTS.sure for claim in refuted):
        return 100
    return HALF_REFUTED_SCORE if 2 * len(refuted) >= len(decided) else REFUTED_SCORE


def _with_claims(
    sentences: Sequence[SentenceVerdict],
    claims: Sequence[ArticleVerdict],
    skipped: Sequence[Skipped],
) -> list[SentenceVerdict]:
    """Replace clauses' verdicts with their claim's, where memory or an editor knew more.

    A skipped claim counts as an undecided fact, unless its sentence is counted already.
    """
    shown = list(sentences)
    for claim in claims:
        if _says_more(claim, _under(claim, shown)):
            shown = _replacing(shown, _as_sentence(claim))
    for gap in skipped:
        if not any(part.verdict for part in _under(gap, shown)):
            why = f"Not checked: {gap.reason}."
            fact = SentenceVerdict(
                start=gap.start, end=gap.end, verdict="unverified", explanation=why
            )
            shown = _replacing(shown, fact)
    return sorted(shown, key=lambda sentence: sentence.start)


def _under(
    span: ArticleVerdict | Skipped | SentenceVerdict, sentences: Sequence[SentenceVerdict]
) -> list[SentenceVerdict]:
    return [part for part in sentences if part.start < span.end and span.start < part.end]


def _replacing(sentences: Sequence[SentenceVerdict], new: SentenceVerdict) -> list[SentenceVerdict]:
    """Put a verdict in the place of the clauses that it overlaps, and widen it to cover them."""
    parts = _under(new, sentences)
    widened = new.model_copy()
    widened.start = min(part.start for part in [new, *parts])
    widened.end = max(part.end for part in [new, *parts])
    return [*(part for part in sentences if part not in parts), widened]


def _says_more(claim: ArticleVerdict, parts: Sequence[SentenceVerdict]) -> bool:
    labels = {part.verdict for part in parts} - {None}
    if claim.review or not labels:
        return True
    if claim.verdict in FLAGGED:
        return claim.verdict not in labels and "refuted" not in labels
    return claim.verdict == "supported" and "unverified" in labels and labels.isdisjoint(FLAGGED)


def _as_sentence(claim: ArticleVerdict) -> SentenceVerdict:
    return SentenceVerdict(
        start=claim.start,
        end=claim.end,
        verdict=claim.verdict,
        explanation=claim.explanation,
        evidence=claim.evidence,
        independent_sources=claim.independent_sources,
        correction=claim.correction and claim.correction.moved(claim.start),
        unsupported=[words.moved(claim.start) for words in claim.unsupported],
    )


def _penalty(verdict: Verdict) -> float:
    return {
        "supported": 0,
        "refuted": 25 * verdict.confidence,
        "mixed": 15 * verdict.confidence,
        "unverified": 3,
    }[verdict.verdict]
