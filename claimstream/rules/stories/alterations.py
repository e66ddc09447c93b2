"""Finds where a pasted copy of a stored report has been altered."""

from collections.abc import Iterator

from claimstream.rules.calibration import VERDICTS
from claimstream.rules.editions.changes import changes
from claimstream.rules.stories.versions import Dispute, Holder
from claimstream.schemas.comparisons import Peer


def alterations(text: str, original: Peer) -> Iterator[Dispute]:
    for was, now, is_of_a_fact in changes(original.text, text):
        if now and is_of_a_fact:
            holder = Holder(original, was.sentence.of(original.text), was.words.of(original.text))
            yield Dispute(now.words, [holder], [], VERDICTS.several_reports, "alteration")
