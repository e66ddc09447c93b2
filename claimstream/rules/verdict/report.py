"""Sums up the verdicts on an article's claims."""

from collections.abc import Sequence
from datetime import datetime

from claimstream.identity import digest, page_key
from claimstream.schemas.checks import Article
from claimstream.schemas.verdicts import ArticleVerdict, Grade, Report, ToneAlert, Verdict

NO_CLAIMS_SCORE = 50
_TONE_PENALTY = {"high": 10, "medium": 5, "low": 2}
_GRADES: tuple[tuple[int, Grade], ...] = ((80, "A"), (60, "B"), (40, "C"), (20, "D"), (0, "F"))


def article_id(article: Article) -> str:
    return article.id or digest("article", page_key(article.url) or article.text)


def trust_score(verdicts: Sequence[Verdict], tone: Sequence[ToneAlert]) -> int:
    if not verdicts:
        return NO_CLAIMS_SCORE
    lost = sum(map(_penalty, verdicts)) + sum(_TONE_PENALTY[alert.severity] for alert in tone)
    return max(0, round(100 - lost))


def grade(score: int) -> Grade:
    return next(letter for least, letter in _GRADES if score >= least)


def build_report(
    article: Article,
    verdicts: Sequence[ArticleVerdict],
    tone: Sequence[ToneAlert],
    now: datetime,
    not_checked: str | None = None,
) -> Report:
    score = trust_score(verdicts, tone)
    return Report(
        article_id=article_id(article),
        url=article.url,
        title=article.title or "",
        text=article.text or "",
        partial=article.partial,
        not_checked=not_checked,
        trust_score=score,
        grade=grade(score),
        rated=any(verdict.verdict != "unverified" for verdict in verdicts),
        claims=list(verdicts),
        tone=list(tone),
        checked_at=now,
    )


def _penalty(verdict: Verdict) -> float:
    return {
        "supported": 0,
        "refuted": 25 * verdict.confidence,
        "mixed": 15 * verdict.confidence,
        "unverified": 3,
    }[verdict.verdict]
