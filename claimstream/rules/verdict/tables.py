"""Puts what a statistical table says of a claim together with what the texts say."""

from claimstream.identity import source_of
from claimstream.rules.calibration import VERDICTS
from claimstream.rules.reading.weigh import independent_sources
from claimstream.rules.verdict.corrections import placed, placed_words
from claimstream.rules.verdict.explanation import quoted
from claimstream.schemas.dossiers import TableReading
from claimstream.schemas.verdicts import Finding, Label

CHERRY_PICKING = "cherry_picking"


def with_table(finding: Finding, table: TableReading, read: str, shown: str) -> Finding:
    """Add a table's reading to the finding.

    Where a table decides, no passage has been read, so only a fact-check can disagree. A correction
    is moved from the wording that was `read` to the one that is `shown`.
    """
    evidence = table.evidence
    source = source_of(evidence.url)
    name = f"the table “{evidence.title}”" + (f" from {source}" if source else "")
    amended = finding.model_copy()
    if table.unsupported and finding.verdict == "unverified":
        rest = quoted([read[run.start : run.end] for run in table.unsupported])
        amended.explanation = f"Part of this is confirmed by {name}. {evidence.working} "
        amended.explanation += f"It does not show {rest}."
        amended.evidence, amended.leaning = [evidence.as_neutral(), *finding.evidence], None
        amended.unsupported = placed_words(table.unsupported, read, shown)
        return amended
    if not table.decides:
        amended.evidence = [*finding.evidence, evidence.as_neutral()]
        if not finding.evidence:
            amended.explanation = f"The nearest is {name}. {evidence.working}"
        return amended
    label: Label = "supported" if evidence.stance == "supports" else "refuted"
    verb = "Supported" if label == "supported" else "Contradicted"
    explanation = f"{verb} by {name}. {evidence.working}"
    is_disputed = finding.verdict not in ("unverified", label)
    if finding.verdict != "unverified":
        explanation += f" {finding.explanation}"
    amended.verdict = "mixed" if is_disputed else label
    amended.confidence = VERDICTS.mixed if is_disputed else VERDICTS.table
    amended.status = "disputed" if is_disputed else "verified"
    amended.explanation = explanation
    amended.evidence = [evidence, *finding.evidence]
    amended.independent_sources = independent_sources(
        quote for quote in amended.evidence if quote.stance != "neutral"
    )
    amended.correction = table.correction and placed(table.correction, read, shown)
    amended.leaning, amended.unsupported = None, []
    if table.is_cherry_picked:
        amended.fallacies = [*finding.fallacies, CHERRY_PICKING]
    return amended
