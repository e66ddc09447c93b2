"""Whether a finding has changed enough for a revision or a new report.

One more source that agrees is not enough.
"""

from collections.abc import Mapping

from claimstream.rules.verdict.finding import SUPERSEDED, differs, ratings_of_the_claim
from claimstream.schemas.verdicts import Finding, Report, SentenceVerdict

Texts = Mapping[str, str]
"""The text that each document has now. One that may no longer be cited is left out."""

CONFIRMED = 2
"""The number of independent sources that confirm a claim. The queue then ranks it lower."""


def has_changed_enough(old: Finding, new: Finding, texts: Texts) -> bool:
    """Whether the finding has changed enough to send an article's readers its report again."""
    same_marks = all(
        mark(old) == mark(new)
        for mark in (ratings_of_the_claim, lambda finding: SUPERSEDED in finding.signals)
    )
    rated = {match.fact_check_id for match in old.fact_checks}
    return differs(old, new) and not (same_marks and _only_agrees(old, new, texts, rated))


def is_worth_a_revision(old: Finding, new: Finding, texts: Texts) -> bool:
    is_now_confirmed = old.independent_sources < CONFIRMED <= new.independent_sources
    return has_changed_enough(old, new, texts) or (is_now_confirmed and differs(old, new))


def is_worth_sending(old: Report | None, new: Report, texts: Texts) -> bool:
    if old is None or len(old.sentences) != len(new.sentences):
        return True
    if (new.coverage and not old.coverage) or len(new.omitted) != len(old.omitted):
        return True
    apart = {"sentences", "compared_with", "checked_at", "coverage", "looked_at", "omitted"}
    return old.model_dump(exclude=apart) != new.model_dump(exclude=apart) or any(
        was != now and not _only_agrees(was, now, texts, set())
        for was, now in zip(old.sentences, new.sentences, strict=True)
    )


def _only_agrees(
    old: Finding | SentenceVerdict, new: Finding | SentenceVerdict, texts: Texts, rated: set[str]
) -> bool:
    """Whether the verdict is the same, has lost no source, and its quotes are all still there."""
    if old.verdict != new.verdict or old.verdict in ("unverified", None):
        return False
    quoted = [
        cited
        for cited in old.evidence
        if cited.stance != "neutral" and cited.document_id not in rated
    ]
    still_said = all(quote.quote in texts.get(quote.document_id, "") for quote in quoted)
    return still_said and new.independent_sources >= old.independent_sources
