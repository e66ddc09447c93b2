"""Words the judged clauses of an article as the verdicts on its sentences, and on its claims."""

from collections.abc import Collection, Sequence

from claimstream.rules.calibration import READING, VERDICTS
from claimstream.rules.evidence.locating import located
from claimstream.rules.reading.weigh import (
    confirmed_share,
    unsupported,
)
from claimstream.rules.stories.judged import Judged, Said, fault_of, sources_of
from claimstream.rules.verdict.explanation import listed, quoted
from claimstream.rules.verdict.finding import SUPERSEDED
from claimstream.schemas.comparisons import Counterpart, Peer
from claimstream.schemas.verdicts import (
    FLAGGED,
    Evidence,
    Finding,
    Label,
    SentenceVerdict,
    Stance,
    Status,
    Words,
)
from claimstream.text.sentences import Span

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
    if flagged := [part for part in parts if part.label in FLAGGED and span.holds(part.fault)]:
        worst = min(flagged, key=lambda clause: FLAGGED.index(clause.label))
        return _finding(_verdict([worst], text), span)
    if updated := [part for part in parts if part.updates]:
        finding = _finding(_undecided(_verdict(updated[:1], text)), span)
        finding.signals = {SUPERSEDED: True}
        return finding
    # A report that differs on one clause does not vouch for the claim by agreeing on another.
    dissenting = {peer.document_id for clause in parts for peer, _ in clause.rivals}
    parts = [
        Judged(
            part.span, [said for said in part.said if said[0].document_id not in dissenting], text
        )
        for part in parts
    ]
    if not (in_part := _confirming(parts, text)):
        return None
    verdict = _verdict(parts, text, in_part, within=span)
    is_only_quoted = any(all(found.is_speech for _, found in part.agreeing) for part in parts)
    if is_speech and verdict.verdict == "supported" and is_only_quoted:
        verdict = _undecided(verdict)
        verdict.explanation = (
            f"Also quoted by {_names([said for part in parts for said in part.agreeing])}. "
            "That shows it was said, not that it is true."
        )
    return _finding(verdict, span)


def name_of(peer: Peer) -> str:
    return peer.source or (f"“{peer.title}”" if peer.title else f"document {peer.document_id}")


def _confirming(clauses: Sequence[Judged], text: str) -> set[str]:
    """Return the ids of the reports that support one of the clauses, or half of all their words.

    A report that only shares a name or two with a sentence confirms no part of it.
    """
    found = {peer.document_id for clause in clauses for peer, _ in clause.agreeing}
    said = [said for clause in clauses for said in clause.said]
    for name in {peer.document_id for peer, _ in said}:
        readings = [reading for peer, reading in said if peer.document_id == name]
        if confirmed_share(readings, _span(clauses), text) >= 0.5:
            found.add(name)
    return found


def _fared_alike(first: Judged, second: Judged) -> bool:
    groups = [{peer.group for peer, _ in clause.agreeing} for clause in (first, second)]
    return (
        not any(one.differing or one.updates for one in (first, second)) and groups[0] == groups[1]
    )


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
    if len(run) == 1 and first.differing and span.holds(first.fault):
        seconding = first.seconding(first.differing[0][1])
        return SentenceVerdict(
            start=span.start,
            end=span.end,
            verdict=first.label,
            explanation=_disagreement(first.differing, text) + _agreement(seconding),
            evidence=_quotes(first.differing, "refutes") + _quotes(seconding, "supports"),
            independent_sources=sources_of(first.differing),
            correction=first.differing[0][1].correction,
        )
    partial = [said for clause in run for said in clause.said if said[0].document_id in in_part]
    partial = [said for said in partial if confirmed_share([said[1]], span, text)]
    missing = unsupported([found for _, found in partial], span, text) if in_part else []
    verdict = SentenceVerdict(
        start=span.start, end=span.end, verdict="unverified", unsupported=missing
    )
    if all(clause.agreeing for clause in run):
        agreeing = [said for clause in run for said in clause.agreeing]
        slips = [said for said in first.rivals if said[1].refutes >= READING.flagged]
        slips = [said for said in slips if not said[1].is_update][:1]
        verdict.verdict = "supported"
        verdict.explanation = f"{_agreement(agreeing)} {_disagreement(slips, text)}".strip()
        verdict.evidence = _quotes(agreeing, "supports") + _quotes(slips, "refutes")
        verdict.independent_sources = min(sources_of(clause.agreeing) for clause in run)
    elif partial:
        rest = quoted([text[words.start : words.end] for words in missing])
        verdict.explanation = f"Part of this is also reported by {_names(partial)}."
        verdict.explanation += f" No report has {rest}." if missing else ""
        verdict.evidence = _quotes(partial, "neutral")
    elif in_part:
        verdict.unsupported = [Words(start=span.start, end=span.end)]
    for peer, found in first.updates[-1:]:
        ours, theirs = _versions(found, text)
        update = f"Superseded: for “{ours}”, {name_of(peer)} later reported “{theirs}”."
        is_supported = verdict.verdict == "supported"
        verdict.explanation = f"{verdict.explanation} {update}" if is_supported else update
        verdict.evidence = verdict.evidence * is_supported + _quotes([(peer, found)], "neutral")
        verdict.unsupported = []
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


def _agreement(said: list[Said]) -> str:
    verb = "quoted" if all(found.is_speech for _, found in said) else "reported"
    return f" Also {verb} by {_names(said)}." if said else ""


def _disagreement(said: list[Said], text: str) -> str:
    if not said:
        return ""
    ours, theirs = _versions(said[0][1], text)
    has = "have" if len({name_of(peer) for peer, _ in said}) > 1 else "has"
    return f"Where this has “{ours}”, {_names(said)} {has} “{theirs}”."


def _versions(found: Counterpart, text: str) -> tuple[str, str]:
    assert found.correction
    return fault_of(found).of(text), found.correction.source_says


def _span(clauses: Sequence[Judged]) -> Span:
    return Span(clauses[0].span.start, clauses[-1].span.end)


def _names(said: list[Said]) -> str:
    return listed(list(dict.fromkeys(name_of(peer) for peer, _ in said)))


def _quotes(said: list[Said], stance: Stance) -> list[Evidence]:
    """Return the reports' quotes as evidence, without repeats."""
    cited = {
        (peer.document_id, quote): peer
        for peer, found in said
        for quote in (
            [found.rival_quote or ""] if stance == "refutes" or found.is_update else found.quotes
        )
    }
    return [
        located(Evidence(**dict(peer), quote=quote, stance=stance), peer.text, peer.locators)
        for (_, quote), peer in cited.items()
    ]
