"""Words the judged clauses of an article as the verdicts on its sentences, and on its claims."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from claimstream.rules.calibration import READING, VERDICTS
from claimstream.rules.evidence.quotes import located
from claimstream.rules.reading.source import ONLY_SAID, labels_in
from claimstream.rules.reading.weigh import confirmed_share, unsupported
from claimstream.rules.stories.judged import Judged
from claimstream.rules.stories.versions import Dispute, Holder, sources_of
from claimstream.rules.verdict.explanation import name_of, named, quoted
from claimstream.rules.verdict.finding import SUPERSEDED
from claimstream.schemas.verdicts import (
    Correction,
    Evidence,
    Finding,
    Label,
    SentenceVerdict,
    Stance,
    Status,
    Words,
)
from claimstream.text.sentences import Span

MOST_QUOTES = 12
"""The most quotes in a sentence's favour. Its count of sources has them all."""
DISCREPANCY = "discrepancy"
"""The signal of a slip that is firm enough for its story's table. Its value is the slip's kind."""
DOUBTFUL = "doubtful"
"""The signal of any other slip, which the queue does not put first."""

_STATUSES: dict[Label, Status] = {"unverified": "model_only", "mixed": "disputed"}


def sentence_verdicts(
    clauses: Sequence[Judged], text: str, otherwise: str
) -> list[SentenceVerdict]:
    """Return one sentence's verdicts, merging adjacent clauses that fared alike.

    `otherwise` explains a clause of which no report says anything.
    """
    in_part = _confirming(clauses, text)
    verdicts: list[SentenceVerdict] = []
    run: list[Judged] = []
    for clause, following in zip(clauses, [*clauses[1:], None], strict=True):
        run.append(clause)
        if not (following and _fared_alike(clause, following)):
            verdicts.append(_verdict(run, text, in_part, otherwise))
            run = []
    return verdicts


def claim_finding(
    span: Span, clauses: Sequence[Judged], text: str, *, is_speech: bool
) -> Finding | None:
    """What the story shows of the claim that stands there, if anything.

    With `is_speech` the claim is what someone said, which outlets that quote it do not confirm.
    """
    parts = [clause for clause in clauses if clause.span.overlaps(span)]
    if flagged := [
        (part, slip) for part in parts if (slip := part.slip) and span.holds(slip.fault)
    ]:
        worst, slip = max(flagged, key=lambda one: (one[1].is_firm, one[0].label == "refuted"))
        finding = _finding(_verdict([worst], text), span)
        finding.signals = {DISCREPANCY: slip.kind} if slip.is_firm else {DOUBTFUL: True}
        return finding
    if updated := [part for part in parts if part.updates]:
        finding = _finding(_undecided(_verdict(updated[:1], text)), span)
        finding.signals = {SUPERSEDED: updated[0].updates[0].fault.of(text)}
        return finding
    # A report that differs on one clause does not vouch for the claim by agreeing on another.
    rivals = [holder for part in parts for dispute in part.disputes for holder in dispute.differing]
    parts = [_without(part, {holder.peer.document_id for holder in rivals}) for part in parts]
    if not (in_part := _confirming(parts, text)):
        return None
    verdict = _verdict(parts, text, in_part, within=span)
    if is_speech and verdict.verdict == "supported" and any(map(_is_only_quoted, parts)):
        verdict = _undecided(verdict)
        quoting = _names([holder for part in parts for holder in part.agreeing])
        verdict.explanation = f"Also quoted by {quoting}. {ONLY_SAID}"
    return _finding(verdict, span)


def _without(clause: Judged, document_ids: Collection[str]) -> Judged:
    return replace(
        clause,
        said=[said for said in clause.said if said[0].document_id not in document_ids],
        echoes=[echo for echo in clause.echoes if echo.peer.document_id not in document_ids],
        disputes=[],
    )


def _is_only_quoted(clause: Judged) -> bool:
    return all(found.is_speech for _, found in clause.supporting)


def _confirming(clauses: Sequence[Judged], text: str) -> set[str]:
    """Return the ids of the reports that support one of the clauses, or half of all their words.

    A report that only shares a name or two with a sentence confirms no part of it.
    """
    found = {peer.document_id for clause in clauses for peer, _ in clause.supporting}
    said = [said for clause in clauses for said in clause.said]
    for name in {peer.document_id for peer, _ in said}:
        readings = [reading for peer, reading in said if peer.document_id == name]
        if confirmed_share(readings, _span(clauses), text) >= 0.5:
            found.add(name)
    return found


def _fared_alike(first: Judged, second: Judged) -> bool:
    is_disputed = any(one.slip or one.updates for one in (first, second))
    return not is_disputed and bool(first.agreeing) == bool(second.agreeing)


def _verdict(
    run: Sequence[Judged],
    text: str,
    in_part: Collection[str] = (),
    otherwise: str = "",
    within: Span | None = None,
) -> SentenceVerdict:
    """Return one verdict on adjacent clauses, or on the part of them that is `within` a span.

    `in_part` holds the reports that confirm a part of their sentence.
    """
    span, first = within or _span(run), run[0]
    if len(run) == 1 and (slip := first.slip) and span.overlaps(slip.fault):
        start, end = max(slip.fault.start, span.start), min(slip.fault.end, span.end)
        seconded = f" Also reported by {_names(slip.seconding)}." if slip.seconding else ""
        return SentenceVerdict(
            start=span.start,
            end=span.end,
            verdict=first.label,
            explanation=_disagreement(slip, text) + seconded,
            evidence=_quotes(slip.differing, "refutes") + _quotes(slip.seconding, "supports"),
            independent_sources=sources_of(slip.differing),
            correction=Correction(start=start, end=end, source_says=slip.source_says),
        )
    partial = [said for clause in run for said in clause.said if said[0].document_id in in_part]
    partial = [said for said in partial if confirmed_share([said[1]], span, text)]
    missing = unsupported([found for _, found in partial], span, text) if in_part else []
    verdict = SentenceVerdict(
        start=span.start, end=span.end, verdict="unverified", unsupported=missing
    )
    if all(clause.agreeing for clause in run):
        agreeing = [holder for clause in run for holder in clause.agreeing]
        verb = "quoted" if all(map(_is_only_quoted, run)) else "reported"
        verdict.verdict, verdict.explanation = "supported", f"Also {verb} by {_names(agreeing)}."
        verdict.evidence = _quotes(agreeing, "supports")[:MOST_QUOTES]
        verdict.independent_sources = min(sources_of(clause.agreeing) for clause in run)
        rivals = [one for clause in run for one in clause.disputes if not one.when]
        for rival in [one for one in rivals if one.is_firm and one.chance >= READING.flagged][:1]:
            verdict.explanation += f" {_disagreement(rival, text)}"
            verdict.evidence += _quotes(rival.differing, "refutes")
    elif partial:
        holders = [Holder(peer, quote) for peer, found in partial for quote in found.quotes]
        rest = quoted([text[words.start : words.end] for words in missing])
        verdict.explanation = f"Part of this is also reported by {_names(holders)}."
        verdict.explanation += f" No report has {rest}." if missing else ""
        verdict.evidence = _quotes(holders, "neutral")
    elif in_part:
        verdict.unsupported = [Words(start=span.start, end=span.end)]
    for update in first.updates[:1]:
        later = f"{name_of(update.differing[0].peer)} later reported “{update.source_says}”"
        note = f"Superseded: for “{update.fault.of(text)}”, {later}."
        is_supported = verdict.verdict == "supported"
        alike = (one for one in first.updates if one.fault.overlaps(update.fault))
        newer = _quotes([holder for one in alike for holder in one.differing], "neutral")
        verdict.explanation = f"{verdict.explanation} {note}" if is_supported else note
        verdict.evidence, verdict.unsupported = verdict.evidence * is_supported + newer, []
    verdict.explanation = verdict.explanation or otherwise
    return verdict


def _undecided(verdict: SentenceVerdict) -> SentenceVerdict:
    return SentenceVerdict(
        start=verdict.start,
        end=verdict.end,
        verdict="unverified",
        explanation=verdict.explanation,
        evidence=[quote.as_neutral() for quote in verdict.evidence],
    )


def _finding(verdict: SentenceVerdict, claim: Span) -> Finding:
    assert verdict.verdict
    is_firm = verdict.independent_sources > 1 or verdict.verdict == "refuted"
    return Finding(
        verdict=verdict.verdict,
        confidence=VERDICTS.several_reports if is_firm else VERDICTS.one_report,
        status=_STATUSES.get(verdict.verdict, "verified"),
        explanation=verdict.explanation,
        evidence=verdict.evidence,
        independent_sources=verdict.independent_sources,
        correction=verdict.correction and verdict.correction.moved(-claim.start),
        unsupported=[words.moved(-claim.start) for words in verdict.unsupported],
    )


def _disagreement(dispute: Dispute, text: str) -> str:
    has = "have" if len({holder.peer.group for holder in dispute.differing}) > 1 else "has"
    others = f"{_names(dispute.differing)} {has} “{dispute.source_says}”"
    copy = " This is otherwise a copy of that report." if dispute.kind == "alteration" else ""
    return f"Where this has “{dispute.fault.of(text)}”, {others}.{copy}"


def _span(clauses: Sequence[Judged]) -> Span:
    return Span(clauses[0].span.start, clauses[-1].span.end)


def _names(holders: Sequence[Holder]) -> str:
    return named([holder.peer for holder in holders])


def _quotes(holders: Sequence[Holder], stance: Stance) -> list[Evidence]:
    """Return the reports' quotes as evidence, without repeats."""
    cited = {(holder.peer.document_id, holder.quote): holder for holder in holders}
    return [
        located(
            Evidence(**dict(peer), quote=quote, stance=stance, says=words),
            peer.text,
            peer.locators or labels_in(peer.text),
        )
        for peer, quote, words in cited.values()
    ]
