"""Which of a story's claims are wordings of one fact, and which are the sides of one dispute."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from claimstream.rules.calibration import STORIES
from claimstream.rules.reading.version import are_one_version
from claimstream.rules.stories.verdicts import DISCREPANCY
from claimstream.rules.verdict.finding import SUPERSEDED
from claimstream.schemas.verdicts import FLAGGED, Finding, Label, Stance
from claimstream.text.words import coverage

SHARED_WORDS = 0.5
"""The share of the shorter one's words that two wordings of one fact have in common."""


class Mention(NamedTuple):
    """One report's sentence on a disputed fact, and its words for that fact."""

    document_id: str
    sentence: str
    words: str

    def is_also(self, other: "Mention") -> bool:
        shorter, longer = sorted((self.sentence, other.sentence), key=len)
        is_same_place = self.document_id == other.document_id and shorter in longer
        return is_same_place and are_one_version(self.words, other.words)


class Wording(BaseModel):
    """A claim, as one article of the story has it."""

    claim_id: str
    cluster: str
    text: str
    check_id: str
    document_id: str | None
    worth: float | None
    story_finding: Finding | None
    reviewed_as: Label | None = None
    needs_another_look: bool = False
    is_mended: bool = False
    """Its outlet has since changed the words at fault."""

    @property
    def is_flagged(self) -> bool:
        return bool(self.story_finding and self.story_finding.correction)

    @property
    def is_discrepancy(self) -> bool:
        """A doubtful slip becomes one once an editor has confirmed it, or its outlet mended it."""
        finding = self.story_finding
        is_confirmed = self.reviewed_as in FLAGGED or self.is_mended
        return bool(
            finding and finding.correction and (is_confirmed or DISCREPANCY in finding.signals)
        )

    @property
    def is_superseded(self) -> bool:
        return bool(self.story_finding and SUPERSEDED in self.story_finding.signals)

    @property
    def mentions(self) -> list[Mention]:
        """The disputed fact in this article, and then in each report that is quoted on it."""
        finding = self.story_finding
        if finding is None:
            return []
        fault, ours = finding.correction, finding.signals.get(SUPERSEDED)
        ours = self.text[fault.start : fault.end] if fault else ours
        # The reports on one side of a discrepancy have one version, whatever their words for it.
        sides = {"supports": ours, "refutes": fault.source_says} if fault else {}
        said = [(self.document_id or "", self.text, ours)]
        said += [(q.document_id, q.quote, sides.get(q.stance, q.says)) for q in finding.evidence]
        return [
            Mention(name, " ".join(sentence.split()), words)
            for name, sentence, words in said
            if isinstance(words, str)
        ]

    def quotes(self, other: "Wording", *stances: Stance) -> bool:
        """Whether the other's sentence is among this one's evidence, on one of these sides."""
        return any(
            evidence.document_id == other.document_id
            and evidence.stance in stances
            and other.text in " ".join(evidence.quote.split())
            for evidence in (self.story_finding.evidence if self.story_finding else [])
        )


def by_fact(wordings: Sequence[Wording]) -> list[list[Wording]]:
    """Group disputed wordings. Two are of one fact if they rest on the same words of a report."""
    facts: list[tuple[list[Wording], list[Mention]]] = []
    for wording in wordings:
        members, mentions = [wording], wording.mentions
        for fact in [one for one in facts if _meet(one[1], mentions)]:
            facts.remove(fact)
            members, mentions = fact[0] + members, fact[1] + mentions
        facts.append((members, mentions))
    return [members for members, _ in facts]


def are_one_fact(first: Wording, other: Wording, cosine: float) -> bool:
    """Whether two claims of a story are about one fact, as both sides of a discrepancy are."""
    if first.quotes(other, "refutes") or other.quotes(first, "refutes"):
        return True
    if first.is_flagged or other.is_flagged:
        return _meet(first.mentions, other.mentions) or first.text == other.text
    shared = max(coverage(first.text, other.text), coverage(other.text, first.text))
    if first.quotes(other, "supports", "neutral") or other.quotes(first, "supports", "neutral"):
        return shared >= SHARED_WORDS / 2
    return cosine >= STORIES.same_fact and (
        shared >= SHARED_WORDS or first.check_id != other.check_id
    )


class Regrouping(NamedTuple):
    leaves: bool
    """The wording must leave its row, which has another slip."""
    joins: list[str]
    """The ids of the claims whose rows it joins."""


def regrouping(own: Wording, wordings: Sequence[Wording], cosines: Sequence[float]) -> Regrouping:
    """Choose a wording's row of the queue.

    It joins the one row with most of whose wordings it is alike, since rows that were joined link
    by link would end as one. No row gets two slips, of which one would be hidden.
    """
    flagged = by_fact([wording for wording in wordings if wording.is_flagged])
    slips = {one.claim_id: place for place, fact in enumerate(flagged) for one in fact}
    rows: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for other, cosine in zip(wordings, cosines, strict=True):
        if other.claim_id != own.claim_id:
            rows[other.cluster][other.claim_id] = are_one_fact(own, other, cosine)

    def has_two_slips(claim_ids: Iterable[str]) -> bool:
        return len({slips[name] for name in (own.claim_id, *claim_ids) if name in slips}) > 1

    company = rows.pop(own.cluster, {})
    leaves = own.is_flagged and has_two_slips(company)
    if company and not leaves:
        return Regrouping(leaves=False, joins=[])
    joins: list[str] = []
    for row in sorted(rows.values(), key=lambda row: -sum(row.values())):
        is_alike = 2 * sum(row.values()) >= len(row) and not (joins and len(row) > 1)
        if is_alike and not has_two_slips([*joins, *row]):
            joins += row
    return Regrouping(leaves, joins)


def worth_of(finding: Finding | None) -> float:
    """Rate a slip for the queue: more with each source against it, and a spelling least."""
    if finding is None or finding.signals.get(DISCREPANCY, "spelling") == "spelling":
        return 0.5
    return min(1.0, 0.75 + 0.05 * finding.independent_sources)


def _meet(first: Sequence[Mention], other: Sequence[Mention]) -> bool:
    return any(one.is_also(two) for one in first for two in other)
