"""Finds a name that the article spells one way, and several other sources another."""

import re
from collections.abc import Iterator

from claimstream.rules.calibration import VERDICTS
from claimstream.rules.reading.sameness import other_spelling
from claimstream.rules.stories.pool import Pool
from claimstream.rules.stories.versions import Dispute, Holder, sources_of
from claimstream.text.details import Detail
from claimstream.text.prose import Sentence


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
