"""The slips that code finds alone: a misspelled name, a changed quotation and an altered copy."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from claimstream.rules.calibration import READING, VERDICTS
from claimstream.rules.editions.changes import changes
from claimstream.rules.reading.quotations import Quoted, Verbatim, passages, quotations_of
from claimstream.rules.reading.sameness import other_spelling
from claimstream.rules.stories.pool import Pool, Report
from claimstream.rules.stories.versions import Dispute, Holder, sources_of
from claimstream.schemas.readings import Peer
from claimstream.text.details import Detail
from claimstream.text.grammar import negatives
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span, covering
from claimstream.text.words import content

SAME_REMARK = 0.8
"""People repeat themselves, so two quotations are of one remark only if this share is the same."""

_verbatim = lru_cache(maxsize=200)(Verbatim)


def alterations(text: str, original: Peer) -> Iterator[Dispute]:
    for was, now, is_of_a_fact in changes(original.text, text):
        if now and is_of_a_fact:
            holder = Holder(original, was.sentence.of(original.text), was.words.of(original.text))
            yield Dispute(now.words, [holder], [], VERDICTS.several_reports, "alteration")


def misspellings(fact: Sentence, pool: Pool) -> Iterator[Dispute]:
    for name in (detail for detail in fact.details if detail.kind == "name"):
        if any(report.source.has_phrase(name.key) for report in pool.reports):
            continue
        spellings: dict[str, dict[str, Holder]] = {}
        for report, sentence, other in pool.names:
            # "Centre" and "Center" are not names, as the story shows by having one in lower case.
            if (word := other_spelling(name, other)) and not _is_ordinary(name, word, fact, pool):
                peer, written = report.peer, other.span.of(sentence.text).split()
                words = " ".join(written[-len(name.span.of(fact.text).split()) :])
                holder = Holder(peer, sentence.span.of(peer.text), words)
                spellings.setdefault(word, {}).setdefault(peer.document_id, holder)
        differing = max((list(one.values()) for one in spellings.values()), key=len, default=[])
        if sources_of(differing) > 1:
            fault = name.span.moved(fact.span.start)
            yield Dispute(fault, differing, [], VERDICTS.several_reports, "spelling", is_firm=True)


def _is_ordinary(name: Detail, other: str, fact: Sentence, pool: Pool) -> bool:
    texts = [fact.text, *(report.peer.text for report in pool.reports)]
    return any(
        map(re.compile(rf" (?:{re.escape(name.key[-1])}|{other})\b(?![.@]\w)").search, texts)
    )


def misquotations(fact: Sentence, text: str, pool: Pool) -> Iterator[Dispute]:
    """Yield the quoted words for which every report that has the remark has others."""
    for span in quotations_of(fact):
        ours = Verbatim(text, span)
        found = [
            (report, quoted)
            for report in (pool.reports if ours.words else ())
            for quoted in passages(ours, _verbatim(report.peer.text), is_denied=True)[:1]
            if quoted.share >= SAME_REMARK
        ]
        versions = defaultdict(list)
        for report, quoted in found:
            for fault, holder in _rewordings(text, span, report, quoted):
                versions[fault, (holder.words or "").lower()].append(holder)
        for (fault, _), differing in versions.items():
            if all(any(fault.overlaps(one.ours) for one in own.differences) for _, own in found):
                is_firm = sources_of(differing) > 1
                yield Dispute(fault, differing, [], READING.flagged, "quotation", is_firm=is_firm)


def _rewordings(
    text: str, quotation: Span, report: Report, quoted: Quoted
) -> Iterator[tuple[Span, Holder]]:
    """Two reporters seldom hear the same small words, or begin and end a quotation alike."""
    peer = report.peer
    quoting = [one for one in report.source.sentences if one.span.overlaps(quoted.place)]
    marked = [inner for one in quoting for inner in quotations_of(one)]
    is_reversed = bool(negatives(quotation.of(text))) != bool(negatives(quoted.place.of(peer.text)))
    for ours, theirs, *_ in quoted.differences:
        first, second = ours.of(text), " ".join(theirs.of(peer.text).split())
        is_inside = quoted.place.start < theirs.start and theirs.end < quoted.place.end
        is_reworded = content(first) - content(second) and content(second) - content(first)
        is_denied = is_reversed and bool(negatives(f"{first} {second}"))
        is_quoted = report.is_transcript or any(inner.holds(theirs) for inner in marked)
        if quoting and is_quoted and is_inside and (is_reworded or is_denied):
            yield ours, Holder(peer, covering([one.span for one in quoting]).of(peer.text), second)
