"""Whether a finding makes a new revision of a verdict, and what to say has changed.

One more source that agrees is not enough.
"""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from claimstream.identity import fact_check_document_id, source_of
from claimstream.rules.reading.weigh import independent_sources
from claimstream.rules.redaction import ERASED
from claimstream.rules.verdict.finding import SUPERSEDED, differs, ratings_of_the_claim
from claimstream.schemas.dossiers import Dossier
from claimstream.schemas.verdicts import (
    FLAGGED,
    Cause,
    Change,
    Evidence,
    Finding,
    Report,
    Review,
    SentenceVerdict,
    Verdict,
)

Texts = Mapping[str, str]
"""The text that each document has now. One that may no longer be cited is left out."""

CONFIRMED = 2
"""The number of independent sources that confirm a claim. The queue then ranks it lower."""

_DOMAIN = re.compile(r"\.[^\W\d][\w-]*$")
_CAUSES: dict[Cause, str] = {
    "new_evidence": "after new evidence from {}",
    "correction": "after {} changed its text",
    "withdrawal": "since {} is no longer evidence",
    "reweighing": "after the evidence was weighed again",
}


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


class Sources(NamedTuple):
    """How the documents that a verdict and a later finding cite stand now."""

    texts: Texts
    ratings: Mapping[str, str | None]
    changed: Collection[str]
    """The cited ids of those that came, or were indexed again, after the verdict."""


def revise(
    old: Verdict, finding: Finding, texts: Texts, arrived: Collection[str], now: datetime
) -> Verdict:
    """Return the next revision of the verdict, with a summary of what changed and why.

    `arrived` are the ids of the quoted documents that have come since the old verdict.
    """
    cause, sources = _cause(old, finding, texts, arrived)
    if old.verdict == finding.verdict:
        what = f"Still {old.verdict},"
    else:
        what = f"Changed from {old.verdict} to {finding.verdict}"
    summary = f"{what} {_CAUSES[cause].format(_name(sources))}."
    if cause == "withdrawal" and old.verdict == finding.verdict:
        summary = f"{what} although {_name(sources)} is no longer evidence."
    if cause == "correction" and sources[0].working is not None:
        summary = f"{what} after a new release from {_name(sources)}."
    if old.verdict == finding.verdict == "unverified" and old.trace != finding.trace:
        summary = "Still unverified, after a live search."
    change = Change(previous=old.verdict, cause=cause, summary=summary, sources=sources)
    return _next(old, now, **dict(finding), change=change)


def reviewed(old: Verdict, review: Review) -> Verdict:
    confirmed = review.verdict == old.verdict
    what = f"confirmed {old.verdict}" if confirmed else f"changed {old.verdict} to {review.verdict}"
    return _next(
        old,
        review.reviewed_at,
        verdict=review.verdict,
        confidence=1,
        status="human_reviewed",
        explanation=review.note,
        correction=old.correction if review.verdict in FLAGGED else None,
        unsupported=[],
        leaning=None,
        review=review,
        change=Change(previous=old.verdict, cause="review", summary=f"An editor {what}."),
    )


def flag(
    old: Verdict, finding: Finding, known: Collection[str], sources: Sources, now: datetime
) -> Verdict | None:
    """Return a reviewed verdict's next revision, or None if its evidence calls for none.

    No model overwrites an editor. Quotes that no longer stand are dropped. The review is flagged
    for another look if it may have rested on one, or if there are contrary quotes that are not
    among `known`.
    """
    assert old.review is not None
    lost = [quote for quote in old.evidence if not _stands(quote, old, finding, sources)]
    standing = [quote for quote in _deciding(finding) if _stands(quote, finding, finding, sources)]
    agreeing = {"supported": "supports", "refuted": "refutes"}.get(old.verdict)
    contrary = [
        quote
        for quote in standing
        if quote.stance != agreeing and not _is_among(quote, finding, known)
    ]
    if old.review.flagged or finding.verdict == old.verdict:
        contrary = []
    # An editor who has no quote on their side may have relied on a related one.
    backing = [quote for quote in old.evidence if quote.stance == agreeing]
    relied_on = [quote for quote in lost if quote in _deciding(old) or not backing]
    review = old.review.model_copy()
    review.flagged = review.flagged or bool(relied_on or contrary)
    new = contrary
    if review.flagged and all(quote in lost for quote in backing):
        # The editor is shown what else there is for their verdict.
        new = contrary + [quote for quote in standing if quote.stance == agreeing]
    if not (lost or new):
        return None

    if new and not relied_on:
        cause, why = _arrival(new, finding, sources)
    else:
        cause, why = _loss(relied_on or lost, sources)
    opening = "Needs another look" if review.flagged else f"Still {old.verdict}"
    change = Change(
        previous=old.verdict, cause=cause, summary=f"{opening}: {why}.", sources=lost + new
    )
    kept = _with_quotes(_without(old, lost), new, finding)
    return _next(kept, now, review=review, change=change)


def cited(finding: Finding) -> set[str]:
    """Return the ids by which the finding cites documents and fact-checks."""
    return {quote.document_id for quote in finding.evidence} | set(_ratings(finding))


def stored_ids(finding: Finding) -> list[str]:
    """Return every id under which a document that the finding cites may be stored."""
    return [stored for name in cited(finding) for stored in (name, fact_check_document_id(name))]


def to_publish(verdict: Verdict, withdrawn: Collection[str]) -> Verdict:
    """Return the verdict without its withdrawn sources, or the quotes that its change removed."""
    kept = _without(
        verdict, [quote for quote in verdict.evidence if quote.document_id in withdrawn]
    )
    kept.fact_checks = [match for match in kept.fact_checks if match.fact_check_id not in withdrawn]
    if kept.evidence != verdict.evidence and not verdict.review:
        kept.explanation = "This quoted a source that is no longer evidence."
    if kept.change:
        kept.change = kept.change.model_copy()
        kept.change.sources = [
            quote for quote in kept.change.sources if _is_repeated(quote, kept.evidence)
        ]
    return kept


def _stands(quote: Evidence, citing: Finding, latest: Finding, sources: Sources) -> bool:
    """Whether a quote of `citing` may still be cited, and its document still says so."""
    name = quote.document_id
    if quote.working is not None:
        # A table's cells are not in its document's text, so a new release must give them again.
        is_same = name not in sources.changed or _is_repeated(quote, latest.evidence)
        return name in sources.texts and is_same
    as_rating = fact_check_document_id(name)
    if quote.quote in sources.texts.get(as_rating, ""):
        rating = sources.ratings[as_rating]
        return _ratings(citing).get(name, rating) == rating
    return quote.quote in sources.texts.get(name, "")


def _loss(lost: list[Evidence], sources: Sources) -> tuple[Cause, str]:
    name = lost[0].document_id
    if sources.texts.keys().isdisjoint([name, fact_check_document_id(name)]):
        return "withdrawal", f"{_name(lost)} is no longer evidence"
    return "correction", f"{_name(lost)} no longer says what was quoted"


def _arrival(new: list[Evidence], finding: Finding, sources: Sources) -> tuple[Cause, str]:
    points = f"from {_name(new)} points to {finding.verdict}"
    if new[0].document_id in sources.changed:
        return "new_evidence", f"new evidence {points}"
    return "reweighing", f"evidence that was not read before {points}"


def _without(verdict: Verdict, lost: list[Evidence]) -> Verdict:
    """Return a copy without these quotes, and without what was taken from them."""
    kept = verdict.model_copy()
    kept.evidence = [quote for quote in verdict.evidence if quote not in lost]
    ids = {quote.document_id for quote in lost}
    kept.fact_checks = [match for match in verdict.fact_checks if match.fact_check_id not in ids]
    if any(quote in lost for quote in _deciding(verdict)):
        left = independent_sources(_deciding(kept))
        kept.independent_sources = min(verdict.independent_sources, left)
        kept.correction = None
    return kept


def _with_quotes(verdict: Verdict, added: list[Evidence], finding: Finding) -> Verdict:
    """Return a copy that leads with these quotes of the finding, and has their ratings."""
    more = verdict.model_copy()
    more.evidence = added + [quote for quote in verdict.evidence if not _is_repeated(quote, added)]
    unlisted = {quote.document_id for quote in added} - set(_ratings(verdict))
    rated = [match for match in finding.fact_checks if match.fact_check_id in unlisted]
    more.fact_checks = rated + verdict.fact_checks
    return more


def keys_in(dossier: Dossier) -> list[str]:
    read = [
        f"{reading.document_id} {reading.text}"
        for reading in [*dossier.readings, *dossier.citations]
    ]
    return read + [f"{match.fact_check_id} {match.rating}" for match in dossier.matches]


def _is_repeated(quote: Evidence, others: list[Evidence]) -> bool:
    return any(
        (quote.document_id, quote.quote) == (other.document_id, other.quote) for other in others
    )


def _key(evidence: Evidence, finding: Finding) -> str:
    return f"{evidence.document_id} {_ratings(finding).get(evidence.document_id, evidence.quote)}"


def _is_among(evidence: Evidence, finding: Finding, keys: Collection[str]) -> bool:
    """Whether the evidence is among the keys. Its quote may be only part of a known passage."""
    if evidence.document_id in _ratings(finding):
        return _key(evidence, finding) in keys
    return any(key.startswith(f"{evidence.document_id} ") and evidence.quote in key for key in keys)


def _next(old: Verdict, now: datetime, **changes: object) -> Verdict:
    return Verdict(**dict(old) | changes | {"revision": old.revision + 1, "checked_at": now})


def _cause(
    old: Finding, new: Finding, texts: Texts, arrived: Collection[str]
) -> tuple[Cause, list[Evidence]]:
    was, now = _ratings(old), _ratings(new)
    gone, edited = [], []
    for quote in _deciding(old):
        document_id = quote.document_id
        if document_id not in (now if document_id in was else texts):
            gone.append(quote)
        elif quote.working is not None:
            # A table's cells are not in its document's text, so any new release counts as an edit.
            if document_id in arrived:
                edited.append(quote)
        elif document_id in was:
            if was[document_id] != now[document_id]:
                edited.append(quote)
        elif quote.quote not in texts[document_id]:
            edited.append(quote)
    if gone:
        return "withdrawal", gone
    if ids := {quote.document_id for quote in edited}:
        return "correction", [quote for quote in new.evidence if quote.document_id in ids] or edited
    read = {_key(quote, old) for quote in old.evidence if quote.working is None}
    telling = new.evidence[:1] if new.leaning else _deciding(new)
    unread = [
        quote
        for quote in telling
        if quote.document_id in arrived and not _is_among(quote, new, read)
    ]
    if unread:
        return "new_evidence", unread
    gone = [quote for quote in old.evidence if quote.document_id not in {*texts, *now}]
    return ("withdrawal", gone) if gone else ("reweighing", [])


def _deciding(finding: Finding) -> list[Evidence]:
    rated = _ratings(finding)
    return [
        quote
        for quote in finding.evidence
        if quote.stance != "neutral" or quote.document_id in rated
    ]


def _ratings(finding: Finding) -> dict[str, str | None]:
    return {match.fact_check_id: match.rating for match in finding.fact_checks}


def _name(sources: list[Evidence]) -> str:
    if not sources:
        return ""
    first = sources[0]
    if first.quote == ERASED:
        return "an erased document"
    # A host that is only a number, or has no domain, says less than the title.
    if (source := source_of(first.url)) and _DOMAIN.search(source):
        return source
    return f"“{first.title}”" if first.title else "an untitled document"
