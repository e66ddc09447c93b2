"""What a story's reports say of one clause: who agrees, who differs, and what follows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from claimstream.rules.calibration import READING, STANCES
from claimstream.rules.reading.weigh import weigh
from claimstream.rules.stories.pool import RARE, Said
from claimstream.rules.stories.versions import Dispute, Holder, sources_of
from claimstream.schemas.verdicts import Label
from claimstream.text.sentences import Span


@dataclass(frozen=True)
class Judged:
    span: Span
    said: list[Said]
    """What the reports that were read say of it."""
    echoes: list[Holder]
    disputes: list[Dispute]
    contests: Collection[str] = ()
    """The ids of the reports in which code finds that it may show up a slip."""

    @cached_property
    def supporting(self) -> list[Said]:
        """The reports that support the whole clause, with each of its figures, names and dates.

        None counts while another has a clear rival version of words that no report seconds.
        """
        clear = (dispute for dispute in self.disputes if dispute.chance >= STANCES.clear)
        if self.slip or any(not (dispute.when or dispute.seconding) for dispute in clear):
            return []
        return [
            (peer, found)
            for peer, found in self.said
            if found.supports >= READING.supported and found.supports > found.refutes
            if not found.lacks
        ]

    @cached_property
    def agreeing(self) -> list[Holder]:
        """Those reports' quotes. Once the model has found one, code adds the reports like it,
        the earliest first."""
        read = {peer.document_id for peer, _ in self.said}
        quotes = [Holder(peer, quote) for peer, found in self.supporting for quote in found.quotes]
        echoes = [one for one in self.echoes if one.peer.document_id not in read]
        return quotes and quotes + sorted(echoes, key=lambda one: str(one.peer.published_at))

    @cached_property
    def slip(self) -> Dispute | None:
        """The dispute that counts for most against the clause."""
        slips = [dispute for dispute in self.disputes if dispute.is_slip]
        return max(slips, key=_weight, default=None)

    @property
    def updates(self) -> list[Dispute]:
        return [one for one in self.disputes if one.when == "later" and one.chance >= STANCES.clear]

    @property
    def label(self) -> Label:
        if not self.slip:
            return weigh([holder.peer for holder in self.agreeing], [])
        against = [holder.peer for holder in self.slip.differing]
        seconding = [holder.peer for holder in self.slip.seconding]
        label = weigh(seconding, against, {peer.document_id for peer in against})
        # A doubtful rival may be of another occasion, and a wrong letter makes no claim false.
        can_refute = self.slip.is_firm and self.slip.has_the_rest and self.slip.kind != "spelling"
        return label if can_refute else "mixed"


def rivals_of(clauses: Iterable[Judged]) -> set[str]:
    """Return the ids of the reports that may have a slip, given these clauses."""
    found: set[str] = set()
    for clause in clauses:
        sure = (one for one in clause.disputes if one.chance >= READING.flagged)
        rare = (one for one in sure if one.when or sources_of(one.differing) <= RARE)
        found.update(
            clause.contests, (held.peer.document_id for one in rare for held in one.differing)
        )
    return found


def _weight(dispute: Dispute) -> tuple[bool, int, float]:
    return dispute.is_firm, sources_of(dispute.differing), dispute.chance
