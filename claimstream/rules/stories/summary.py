"""Sums a story up as a table of facts: each with its versions, and who had each first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from claimstream.rules.reading.version import are_one_version
from claimstream.rules.stories.verdicts import DISCREPANCY
from claimstream.rules.stories.wordings import SHARED_WORDS, Wording, by_fact
from claimstream.schemas.edits import Edit
from claimstream.schemas.stories import Story, StoryFact, StoryReport, StoryVersion
from claimstream.schemas.verdicts import FLAGGED, Evidence
from claimstream.text.numbers.quantities import quantities
from claimstream.text.words import coverage

MOST_KEY_FACTS = 20
TITLE_WORDS = 14

_KINDS = ("figure", "name", "quotation", "wording", "spelling")
"""The kinds of discrepancy, that of most consequence first."""


class Member(StoryReport):
    group: str
    opening: str


Members = Mapping[str, Member]
"""A story's reports by their ids, the earliest first."""


def story(
    story_id: str,
    members: Sequence[Member],
    story_wordings: Sequence[Wording],
    edits: Sequence[Edit],
    updated_at: datetime,
) -> Story:
    """Build the story from its `members`, which are the earliest first.

    An article that was only submitted for checking is no part of it.
    """
    reports = {member.document_id: member for member in members}
    wordings = [wording for wording in story_wordings if wording.document_id in reports]
    current = [wording for wording in wordings if not wording.is_mended]
    disputed = by_fact([wording for wording in wordings if wording.is_discrepancy])
    moved = by_fact([wording for wording in current if wording.is_superseded])
    shown = {wording.cluster for fact in disputed + moved for wording in fact}
    clusters = defaultdict(list)
    for wording in (wording for wording in current if wording.cluster not in shown):
        clusters[wording.cluster].append(wording)
    ranked = sorted(clusters.values(), key=lambda fact: -sum(one.worth or 0 for one in fact))
    discrepancies = sorted(
        (sorted(fact, key=lambda one: _suspicion(one, reports)) for fact in disputed),
        key=lambda fact: _suspicion(fact[0], reports),
    )
    return Story(
        story_id=story_id,
        title=_title(members),
        documents=list(reports),
        reports=[StoryReport(**dict(member)) for member in members],
        independent_sources=len({member.group for member in members}),
        key_facts=[_key_fact(fact, reports) for fact in ranked[:MOST_KEY_FACTS]],
        discrepancies=[_discrepancy(fact, reports, edits) for fact in discrepancies],
        updates=[_update(fact, reports) for fact in moved],
        edits=list(edits),
        updated_at=updated_at,
    )


def merged(story_id: str, into: Story) -> Story:
    emptied = story(story_id, [], [], [], into.updated_at)
    emptied.merged_into = into.story_id
    return emptied


def _title(members: Sequence[Member]) -> str:
    titles = [member.title for member in members if member.title]
    openings = [" ".join(member.opening.split()[:TITLE_WORDS]) + " …" for member in members[:1]]
    return next(iter(titles + openings), "")


def _suspicion(wording: Wording, reports: Members) -> tuple[bool, bool, int, int, str, str]:
    """Order slips by certainty and consequence: a lone figure against five first, a spelling last.

    The order in which reports arrived plays no part.
    """
    finding = wording.story_finding
    assert finding
    kind = finding.signals.get(DISCREPANCY)
    seconding = {quote.group for quote in finding.evidence if quote.stance == "supports"}
    return (
        wording.is_mended,
        kind == "spelling",
        len(seconding) - finding.independent_sources,
        _KINDS.index(kind) if kind in _KINDS else len(_KINDS),
        reports[wording.document_id or ""].url or "",
        wording.text,
    )


def _discrepancy(fact: list[Wording], reports: Members, edits: Sequence[Edit]) -> StoryFact:
    """The first wording is the suspect. An outlet that has mended its own no longer holds it."""
    mended = {(one.document_id, one.claim_id) for one in fact if one.is_mended}
    mends = [edit for edit in edits if (edit.document_id, edit.claim_id) in mended]
    said = [(one.document_id, one.words) for wording in fact for one in wording.mentions]
    if not fact[0].is_mended:
        said = [one for one in said if one[0] not in {edit.document_id for edit in mends}]
        said += [(edit.document_id, edit.now_words) for edit in mends if edit.now]
    row = _fact(fact[0], _versions(said, reports), reports)
    row.edits = mends
    row.mended_at = max(edit.edited_at for edit in mends) if fact[0].is_mended and mends else None
    return row


def _update(fact: list[Wording], reports: Members) -> StoryFact:
    said = [(one.document_id, one.words) for wording in fact for one in wording.mentions]
    order = list(reports)

    def when(version: StoryVersion) -> tuple[list[float], int]:
        """A toll only rises, which orders the reports of one day."""
        return [figure.low for figure in quantities(version.says)], order.index(version.document_id)

    versions = sorted(_versions(said, reports), key=when)
    first = min(fact, key=lambda wording: order.index(wording.document_id or ""))
    return _fact(first, versions, reports)


def _key_fact(fact: list[Wording], reports: Members) -> StoryFact:
    order = list(reports)

    def precedence(wording: Wording) -> tuple[bool, int]:
        is_supported = wording.story_finding and wording.story_finding.verdict == "supported"
        return not is_supported, order.index(wording.document_id or "")

    shown = min(fact, key=precedence)
    findings = [one.story_finding for one in fact if one.story_finding]
    carriers = [wording.document_id or "" for wording in fact] + [
        quote.document_id
        for finding in findings
        for quote in finding.evidence
        if finding.verdict not in FLAGGED and _carries(quote, shown.text)
    ]
    return _fact(shown, _versions([(name, shown.text) for name in carriers], reports), reports)


def _carries(quote: Evidence, claim: str) -> bool:
    """Whether a report has the fact: all of it, or its figures, or most of its words."""
    if quote.stance != "neutral":
        return quote.stance == "supports"
    ours, theirs = (
        {(one.low, one.high) for one in quantities(text)} for text in (claim, quote.quote)
    )
    return bool(ours & theirs) or coverage(claim, quote.quote) > SHARED_WORDS


def _versions(said: Sequence[tuple[str, str]], reports: Members) -> list[StoryVersion]:
    """Group what each report says, in the order given. A report counts once, as it is first met."""
    holders: dict[str, set[str]] = {}
    for name, words in said:
        if name in reports and not any(name in ids for ids in holders.values()):
            version = next((known for known in holders if are_one_version(known, words)), words)
            holders.setdefault(version, set()).add(name)
    versions = []
    for words, ids in holders.items():
        members = [member for name, member in reports.items() if name in ids]
        versions.append(
            StoryVersion(
                says=words,
                document_id=members[0].document_id,
                first_at=members[0].published_at,
                documents=[member.document_id for member in members],
                independent_sources=len({member.group for member in members}),
            )
        )
    return versions


def _fact(shown: Wording, versions: list[StoryVersion], reports: Members) -> StoryFact:
    finding, report = shown.story_finding, reports[shown.document_id or ""]
    firsts = {report.document_id, *(version.document_id for version in versions)}
    first = next(member for name, member in reports.items() if name in firsts)
    return StoryFact(
        claim_id=shown.claim_id,
        claim=shown.text,
        document_id=report.document_id,
        source=report.source,
        verdict=finding.verdict if finding else "unverified",
        correction=finding.correction if finding else None,
        evidence=finding.evidence if finding else [],
        reviewed_as=shown.reviewed_as,
        needs_another_look=shown.needs_another_look,
        first_reported_by=StoryReport(**dict(first)),
        versions=versions,
    )
