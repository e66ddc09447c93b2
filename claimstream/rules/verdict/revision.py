"""Whether a finding makes a new revision of a verdict, and what to say has changed."""

from collections.abc import Collection
from datetime import datetime

from claimstream.identity import source_of
from claimstream.rules.verdict.significance import Texts
from claimstream.schemas.dossiers import Dossier
from claimstream.schemas.verdicts import FLAGGED, Cause, Change, Evidence, Finding, Review, Verdict

_CAUSES: dict[Cause, str] = {
    "new_evidence": "after new evidence from {}",
    "correction": "after {} changed its text",
    "withdrawal": "since {} is no longer evidence",
    "reweighing": "after the evidence was weighed again",
}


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
        leaning=None,
        review=review,
        change=Change(previous=old.verdict, cause="review", summary=f"An editor {what}."),
    )


def flag(
    old: Verdict, finding: Finding, known: Collection[str], arrived: Collection[str], now: datetime
) -> Verdict | None:
    """Flag a reviewed verdict for another look, or return None if there is no need.

    No model overwrites an editor. Only contrary quotes that are not among `known` raise the flag.
    """
    assert old.review is not None
    agreeing = {"supported": "supports", "refuted": "refutes"}.get(old.verdict)
    contrary = [
        cited
        for cited in _deciding(finding)
        if cited.stance != agreeing and not _is_among(cited, finding, known)
    ]
    if old.review.flagged or finding.verdict == old.verdict or not contrary:
        return None
    is_new = contrary[0].document_id in arrived
    what = "new evidence" if is_new else "evidence that was not read before"
    summary = f"Needs another look: {what} from {_name(contrary)} points to {finding.verdict}."
    cause: Cause = "new_evidence" if is_new else "reweighing"
    flagged_review = old.review.model_copy()
    flagged_review.flagged = True
    return _next(
        old,
        now,
        evidence=contrary + [quote for quote in old.evidence if not _is_repeated(quote, contrary)],
        review=flagged_review,
        change=Change(previous=old.verdict, cause=cause, summary=summary, sources=contrary),
    )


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
    return ("new_evidence", unread) if unread else ("reweighing", [])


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
    return source_of(first.url) or (f"“{first.title}”" if first.title else first.document_id)
