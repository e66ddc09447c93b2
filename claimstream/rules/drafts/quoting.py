"""Sets each quotation of a draft's sentence against the sources: its words, and who said them."""

from collections.abc import Sequence
from typing import NamedTuple

from claimstream.rules.drafts.search import GivenText
from claimstream.rules.reading.quotations import Quoted, Verbatim, nearness, passages, quotations_of
from claimstream.rules.reading.source import name_words
from claimstream.schemas.readings import Peer
from claimstream.text.attribution import QUOTED_WORDS
from claimstream.text.prose import Sentence, Speaker
from claimstream.text.sentences import Span


class Found(NamedTuple):
    """Where a source has a quotation."""

    peer: Peer
    quoted: Quoted
    sentences: list[Sentence]

    @property
    def speakers(self) -> list[Speaker]:
        return [one.speaker for one in self.sentences if one.speaker and one.speaker.is_person]


class Quotation(NamedTuple):
    span: Span
    found: Found | None
    said_by: str | None = None
    """Whom the source gives the words to, if the draft credits someone else."""

    @property
    def absent(self) -> list[Span]:
        """The words of which no source has any version."""
        if not self.found:
            return [self.span]
        return [one.ours for one in self.found.quoted.differences if one.is_absent]

    @property
    def is_right(self) -> bool:
        return bool(self.found and not self.found.quoted.differences and not self.said_by)


def quotations(fact: Sentence, text: str, sources: Sequence[GivenText]) -> list[Quotation]:
    spans = quotations_of(fact)
    denials = (denial.moved(fact.span.start) for denial in fact.denials)
    is_denied = any(not any(map(denial.overlaps, spans)) for denial in denials)
    return [_quotation(fact, Verbatim(text, span), span, sources, is_denied) for span in spans]


def _quotation(
    fact: Sentence, ours: Verbatim, span: Span, sources: Sequence[GivenText], is_denied: bool
) -> Quotation:
    places = [
        (source, quoted)
        for source in sources
        if ours.words
        for quoted in passages(ours, source.verbatim, is_denied=is_denied)
    ]
    best = min((nearness(quoted) for _, quoted in places), default=None)
    # Anyone may use a word or two, and two people may say the same thing.
    credited = fact.speaker if len(ours.words) >= QUOTED_WORDS else None
    first = None
    for source, quoted in (place for place in places if nearness(place[1]) == best):
        found = Found(source.peer, quoted, source.at(quoted.place))
        others = [
            one.name for one in found.speakers if credited and _are_two(credited, one, source)
        ]
        if not others:
            return Quotation(span, found)
        first = first or Quotation(span, found, others[0])
    return first or Quotation(span, None)


def _are_two(credited: Speaker, speaker: Speaker, source: GivenText) -> bool:
    """Whether two people's names have no word in common.

    A label such as "THE PRESIDENT" or "SPEAKER 2" may be anyone's, unless the one who is credited
    has turns of their own.
    """
    ours, theirs = name_words(credited.name), name_words(speaker.name)
    has_turns = any(ours & name_words(label) for label in source.labels)
    is_comparable = has_turns or (credited.is_person and speaker.is_named and bool(theirs))
    return is_comparable and bool(ours) and ours.isdisjoint(theirs)
