"""Sums a story up: its sources, its key facts with who had each first, and its discrepancies."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel

from claimstream.rules.calibration import STORIES
from claimstream.schemas.stories import Story, StoryFact, StoryReport
from claimstream.schemas.verdicts import FLAGGED, Finding, Label, Stance
from claimstream.text.words import coverage

MOST_KEY_FACTS = 20
TITLE_WORDS = 14
SHARED_WORDS = 0.5
"""The share of the shorter one's words that two wordings of one fact have in common."""


class Member(StoryReport):
    group: str
    opening: str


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

    def quotes(self, other: "Wording", *stances: Stance) -> bool:
        """Whether the other's sentence is among this one's evidence, on one of these sides."""
        return any(
            evidence.document_id == other.document_id
            and evidence.stance in stances
            and other.text in " ".join(evidence.quote.split())
            for evidence in (self.story_finding.evidence if self.story_finding else [])
        )


def are_one_fact(first: Wording, other: Wording, cosine: float) -> bool:
    """Whether two claims of a story are about one fact, as both sides of a discrepancy are."""
    if first.quotes(other, "refutes") or other.quotes(first, "refutes"):
        return True
    shared = max(coverage(first.text, other.text), coverage(other.text, first.text))
    if first.quotes(other, "supports", "neutral") or other.quotes(first, "supports", "neutral"):
        return shared >= SHARED_WORDS / 2
    return cosine >= STORIES.same_fact and (
        shared >= SHARED_WORDS or first.check_id != other.check_id
    )


def story(
    story_id: str,
    members: Sequence[Member],
    story_wordings: Sequence[Wording],
    updated_at: datetime,
) -> Story:
    """Build the story from its `members`, which are the earliest first.

    An article that was only submitted for checking is no part of it.
    """
    reports = {member.document_id: StoryReport(**dict(member)) for member in members}
    clusters = defaultdict(list)
    for wording in story_wordings:
        if wording.document_id in reports:
            clusters[wording.cluster].append(wording)
    ranked = sorted(
        clusters.values(), key=lambda wordings: -sum(wording.worth or 0 for wording in wordings)
    )
    facts = [_fact(wordings, reports) for wordings in ranked]
    return Story(
        story_id=story_id,
        title=_title(members),
        documents=list(reports),
        reports=list(reports.values()),
        independent_sources=len({member.group for member in members}),
        key_facts=[fact for fact in facts if fact.verdict not in FLAGGED][:MOST_KEY_FACTS],
        discrepancies=[fact for fact in facts if fact.verdict in FLAGGED],
        updated_at=updated_at,
    )


def _title(members: Sequence[Member]) -> str:
    titles = [member.title for member in members if member.title]
    openings = [" ".join(member.opening.split()[:TITLE_WORDS]) + " …" for member in members[:1]]
    return next(iter(titles + openings), "")


def _fact(wordings: list[Wording], reports: dict[str, StoryReport]) -> StoryFact:
    order = {document_id: place for place, document_id in enumerate(reports)}
    gravity = {"refuted": 0, "mixed": 1, "supported": 2}

    def precedence(wording: Wording) -> tuple[int, int]:
        verdict = wording.story_finding.verdict if wording.story_finding else ""
        return gravity.get(verdict, len(gravity)), order[wording.document_id or ""]

    shown = min(wordings, key=precedence)
    finding = shown.story_finding
    evidence = [
        quote
        for wording in wordings
        if wording.story_finding
        for quote in wording.story_finding.evidence
    ]
    carriers = {wording.document_id for wording in wordings} | {
        quote.document_id for quote in evidence
    }
    report = reports[shown.document_id or ""]
    return StoryFact(
        claim_id=shown.claim_id,
        claim=shown.text,
        document_id=report.document_id,
        source=report.source,
        verdict=finding.verdict if finding else "unverified",
        correction=finding.correction if finding else None,
        evidence=finding.evidence if finding else [],
        reviewed_as=shown.reviewed_as,
        first_reported_by=next(
            other for other in reports.values() if other.document_id in carriers
        ),
    )
