"""Weighs what a story's reports say of one clause: who agrees, who differs, and what follows."""

from dataclasses import dataclass
from functools import cached_property

from claimstream.rules.calibration import READING, STANCES
from claimstream.rules.reading.weigh import (
    can_refute,
    confirmed_share,
    independent_sources,
)
from claimstream.schemas.comparisons import Counterpart, Peer
from claimstream.schemas.verdicts import (
    Label,
)
from claimstream.text.sentences import Span
from claimstream.text.words import content, coverage

Said = tuple[Peer, Counterpart]


@dataclass(frozen=True)
class Judged:
    """A clause with a fact, and what the story's reports say of it."""

    span: Span
    said: list[Said]
    text: str
    """The whole article."""

    @cached_property
    def agreeing(self) -> list[Said]:
        """The reports that support the whole clause, with each of its figures, names and dates.

        None counts while another has a clear rival version of words that no report seconds.
        """
        clear = (found for _, found in self.rivals if found.refutes >= STANCES.clear)
        if any(not (found.is_update or self.seconding(found)) for found in clear):
            return []
        return [
            (peer, found)
            for peer, found in self.said
            if found.supports >= READING.supported and found.supports > 2 * found.refutes
            if not found.lacks
        ]

    @cached_property
    def rivals(self) -> list[Said]:
        """The reports that have other words for some of the clause's, the surest first."""
        found = [said for said in self.said if said[1].correction]
        found = [said for said in found if said[1].refutes >= STANCES.likely]
        return sorted(found, key=lambda said: -said[1].refutes)

    @cached_property
    def differing(self) -> list[Said]:
        """The reports that give the one other version that counts for most."""
        rivals = [said for said in self.rivals if not said[1].is_update]
        versions = [[said for said in rivals if _same_version(said[1], one)] for _, one in rivals]
        versions = [said for said in versions if _chance(said) >= READING.flagged]
        # Where a second source has the article's words, it is a lone other report that slipped.
        versions = [
            said for said in versions if _can_refute(said) or not self.seconding(said[0][1])
        ]
        return max(versions, key=lambda said: (_can_refute(said), sources_of(said)), default=[])

    def seconding(self, rival: Counterpart) -> list[Said]:
        """Return the reports that have, and confirm, the words for which this one has others."""
        fault = fault_of(rival)
        return [
            (peer, found)
            for peer, found in self.said
            if confirmed_share([found], fault, self.text) == 1
            if found.side == "supports"
            or coverage(fault.of(self.text), " ".join(found.quotes)) == 1
        ]

    @property
    def updates(self) -> list[Said]:
        return [said for said in self.rivals if said[1].is_update]

    @property
    def fault(self) -> Span:
        """The words for which the differing reports have others."""
        return fault_of(self.differing[0][1])

    @property
    def label(self) -> Label:
        if not self.differing:
            return "supported" if self.agreeing else "unverified"
        # Reports that have little of the rest of the clause may be of another occasion.
        has_the_rest = confirmed_share([found for _, found in self.differing], self.span, self.text)
        is_seconded = self.seconding(self.differing[0][1])
        is_refuted = _can_refute(self.differing) and has_the_rest > 0.5 and not is_seconded
        return "refuted" if is_refuted else "mixed"


def fault_of(found: Counterpart) -> Span:
    assert found.correction
    return Span(found.correction.start, found.correction.end)


def _same_version(first: Counterpart, other: Counterpart) -> bool:
    """Whether two reports give the same version for the same words of the article.

    "Sánchez" and "Linda Sanchez" count as the same.
    """
    shorter, longer = sorted(
        (content(found.correction.source_says) for found in (first, other) if found.correction),
        key=len,
    )
    return fault_of(first).overlaps(fault_of(other)) and shorter <= longer


def _chance(said: list[Said]) -> float:
    """Return the chance that the surest report, or the surest of another source, is right."""
    first, best = said[0]
    second = next((found.refutes for peer, found in said if peer.group != first.group), 0)
    # Two reports of one fact fool the reader in much the same way, so the second counts half.
    return best.refutes + (1 - best.refutes) * second / 2


def _can_refute(said: list[Said]) -> bool:
    return can_refute([peer for peer, _ in said])


def sources_of(said: list[Said]) -> int:
    return independent_sources(peer for peer, _ in said)
