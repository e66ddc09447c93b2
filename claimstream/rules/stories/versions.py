"""Counts in code which of a story's reports have each version of some words.

The model finds that two reports differ. Who else has either version decides what follows from it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from claimstream.rules.calibration import READING, STANCES, STORIES
from claimstream.rules.reading.read import sentence_at
from claimstream.rules.reading.source import Source
from claimstream.rules.reading.version import Kind, Rivals, Version, are_one_version
from claimstream.rules.reading.weigh import confirmed_share, independent_sources
from claimstream.rules.stories import updates
from claimstream.rules.stories.pool import Inquiry, Near, Said
from claimstream.rules.stories.updates import When
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Counterpart, Peer
from claimstream.text.grammar import negatives
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import content


class Holder(NamedTuple):
    """A report that has some version: its sentence, and its words for that version."""

    peer: Peer
    quote: str
    words: str | None = None


@dataclass(frozen=True)
class Dispute:
    """Some of the article's words, for which other reports have others."""

    fault: Span
    differing: list[Holder]
    """The surest first."""
    seconding: list[Holder]
    """The reports that have the article's version."""
    chance: float
    kind: Kind
    when: When | None = None
    """Where the fact moves with time, as a toll does: when the other version held."""
    is_firm: bool = False
    """Code also finds that the versions are of one fact, and that no rounding explains them."""
    has_the_rest: bool = False
    """The other report has most of the rest of the clause, and so is of the same occasion."""

    @property
    def source_says(self) -> str:
        return self.differing[0].words or ""

    @property
    def is_slip(self) -> bool:
        """Words that other sources also have are no slip, unless twice as many differ."""
        ours = sources_of(self.seconding) + 1
        is_alone = ours == 1 or sources_of(self.differing) >= 2 * ours
        return is_alone and not self.when and self.chance >= READING.flagged


def sources_of(holders: Sequence[Holder]) -> int:
    return independent_sources(holder.peer for holder in holders)


def fault_of(found: Counterpart) -> Span:
    assert found.correction
    return Span(found.correction.start, found.correction.end)


def disputes(
    inquiry: Inquiry, clause: Span, said: Sequence[Said], article: Article, own: Source
) -> Iterator[Dispute]:
    """Yield a dispute for each report that was read and differs. `own` is the whole article."""
    text = article.text or ""
    rivals = [one for one in said if one[1].rival and one[1].refutes >= STANCES.likely]
    for peer, found in sorted(rivals, key=lambda one: -one[1].refutes):
        fault, source = fault_of(found), inquiry.pool.source_of(peer)
        pair = _rivals(inquiry.fact, found, source)
        if pair.are_in_other_currencies or updates.are_other_tolls(pair) or _only_adds(found, text):
            continue
        when = updates.when(pair, article, peer, inquiry)
        slot = pair.overlap(inquiry.pool, pair.theirs.sentence, pair.theirs.span, of_both=False)
        alike = [(peer, found), *(one for one in rivals if _same_version(found, one[1]))]
        differing = [_as_rival(*one) for one in alike] + _holders(inquiry, pair.theirs, pair)
        # The article's version must stand in a place nearly as like its own as the rival's is.
        seconding = _holders(inquiry, pair.ours, pair, slot / 2) + confirming(said, fault, text)
        seconding = _distinct(seconding, without=[peer])
        differing = _distinct(differing, without=[holder.peer for holder in seconding])
        chance = _chance(pair, alike, differing)
        rest = confirmed_share([found], clause, text)
        retold = min(inquiry.score_of(pair.theirs.sentence), rest)
        # Two details that one report holds together are two facts.
        are_two = pair.theirs.is_in(own) or pair.ours.is_in(source)
        is_one_fact = (pair.kind == "figure" and slot >= STORIES.retold) or (
            slot >= STORIES.same_place and retold >= STORIES.retold and not are_two
        )
        is_firm = pair.kind == "spelling" or (is_one_fact and _is_clear(pair, chance, differing))
        yield Dispute(fault, differing, seconding, chance, pair.kind, when, is_firm, rest > 0.5)


def risen_tolls(inquiry: Inquiry, article: Article, own: Source) -> Iterator[Dispute]:
    """Yield an update for each toll of the article's lead that other leads have since raised."""
    fact = inquiry.fact
    versions = (Version(fact, detail.span, detail) for detail in fact.details)
    for ours in (version for version in versions if updates.lead_toll(version, own) == version):
        later = [
            Holder(report.peer, theirs.sentence.span.of(report.peer.text), theirs.words)
            for report in inquiry.pool.reports
            if (theirs := updates.lead_toll(ours, report.source))
            and updates.when(Rivals(ours, theirs), article, report.peer, inquiry) == "later"
        ]
        if later:
            fault = ours.span.moved(fact.span.start)
            yield Dispute(fault, later, [], STANCES.clear, "figure", "later")


def _only_adds(found: Counterpart, text: str) -> bool:
    """Whether one version only has more words, as "COO Ann Orr" has, and none of them a "not"."""
    assert found.correction
    both = fault_of(found).of(text), found.correction.source_says
    has_figures = any(map(str.isdigit, "".join(both)))
    return are_one_version(*both) and negatives(both[0]) == negatives(both[1]) and not has_figures


def _chance(pair: Rivals, alike: Sequence[Said], differing: Sequence[Holder]) -> float:
    """Return the chance that the versions conflict, given the readings that found them `alike`."""
    peer, found = alike[0]
    # Two reports of one fact fool the reader in much the same way, so the second counts half.
    second = max((one.refutes for other, one in alike if other.group != peer.group), default=0)
    counted = 1 if pair.kind == "wording" else sources_of(differing) ** -0.5
    # A figure on one side only is likelier to be of something else.
    have_digits = {any(map(str.isdigit, version.words)) for version in pair}
    is_unmatched = pair.kind == "wording" and len(have_digits) > 1
    return 1 - (1 - found.refutes) * min(1 - second / 2, counted) * (1 + is_unmatched)


def _is_clear(pair: Rivals, chance: float, differing: Sequence[Holder]) -> bool:
    """Code compares two figures exactly, while other words need a sure reader and two sources."""
    if pair.kind == "figure":
        return not pair.are_near_estimates
    return chance >= STORIES.sure and sources_of(differing) > 1


def echoes(inquiry: Inquiry, clause: Span) -> list[Holder]:
    """Return the reports that have a clause in nearly the same words, with each of its details."""
    fact = inquiry.fact
    span = clause.moved(-fact.span.start)
    words = content(fact.reading(span))
    details = [Version(fact, one.span, one) for one in fact.details if span.overlaps(one.span)]
    # A figure or a date that is the same says more than any word.
    least = 0.5 if any(one.detail and one.detail.kind != "name" for one in details) else 0.9
    return _distinct(
        [
            _holder(near)
            for near in inquiry.near
            if inquiry.pool.share(words, near.words) >= least
            and bool(near.sentence.denials) == bool(fact.denials)
            and all(detail.places_in(near.sentence) for detail in details)
        ]
    )


def _rivals(fact: Sentence, found: Counterpart, source: Source) -> Rivals:
    assert found.rival
    rival = Span(found.rival.start, found.rival.end)
    other = sentence_at(rival, source.sentences) or source.sentences[-1]
    theirs = Span(max(rival.start - other.span.start, 0), rival.end - other.span.start)
    return Rivals.between(fact, fault_of(found).moved(-fact.span.start), other, theirs)


def _holders(inquiry: Inquiry, version: Version, pair: Rivals, least: float = 0) -> list[Holder]:
    """Return the reports that have one of the two versions, among the words around either.

    "Orr" is neither "Ann Orr" nor "Tom Orr".
    """
    other = pair.theirs if version is pair.ours else pair.ours
    return [
        _holder(near, span)
        for near in inquiry.near
        for span in version.places_in(near.sentence)
        if pair.overlap(inquiry.pool, near.sentence, span) >= max(least, STORIES.same_place)
        and span not in other.places_in(near.sentence)
    ]


def confirming(said: Sequence[Said], fault: Span, text: str) -> list[Holder]:
    return [
        Holder(peer, found.quotes[0])
        for peer, found in said
        if found.side == "supports" and confirmed_share([found], fault, text) == 1
    ]


def _holder(near: Near, span: Span | None = None) -> Holder:
    peer, sentence = near.report.peer, near.sentence
    return Holder(peer, sentence.span.of(peer.text), span and span.of(sentence.text))


def _as_rival(peer: Peer, found: Counterpart) -> Holder:
    assert found.correction and found.rival_quote
    return Holder(peer, found.rival_quote, found.correction.source_says)


def _distinct(holders: Sequence[Holder], without: Sequence[Peer] = ()) -> list[Holder]:
    """Keep the first for each report."""
    firsts: dict[str, Holder] = {}
    for holder in holders:
        firsts.setdefault(holder.peer.document_id, holder)
    return [holder for holder in firsts.values() if holder.peer not in without]


def _same_version(first: Counterpart, other: Counterpart) -> bool:
    """Whether two reports give the same version for the same words of the article."""
    assert first.correction and other.correction
    says = first.correction.source_says, other.correction.source_says
    return fault_of(first).overlaps(fault_of(other)) and are_one_version(*says)
