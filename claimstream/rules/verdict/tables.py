"""Puts what a statistical table says of a claim together with what the texts say."""

from claimstream.identity import source_of
from claimstream.rules.calibration import VERDICTS
from claimstream.rules.verdict.corrections import placed
from claimstream.schemas.dossiers import TableReading
from claimstream.schemas.verdicts import Finding

CHERRY_PICKING = "cherry_picking"


def with_table(finding: Finding, table: TableReading, read: str, shown: str) -> Finding:
    """Where a table decides, no passage has been read, so only a fact-check can disagree."""
    evidence = table.evidence
    source = source_of(evidence.url)
    name = f"the table “{evidence.title}”" + (f" from {source}" if source else "")
    if not table.decides:
        told = (
            {}
            if finding.evidence
            else {"explanation": f"The nearest is {name}. {evidence.working}"}
        )
        return finding.model_copy(update={"evidence": [*finding.evidence, evidence]} | told)
    label = "supported" if evidence.stance == "supports" else "refuted"
    verb = "Supported" if label == "supported" else "Contradicted"
    explanation = f"{verb} by {name}. {evidence.working}"
    is_disputed = finding.verdict not in ("unverified", label)
    if finding.verdict != "unverified":
        explanation += f" {finding.explanation}"
    return finding.model_copy(
        update={
            "verdict": "mixed" if is_disputed else label,
            "confidence": VERDICTS.mixed if is_disputed else VERDICTS.table,
            "status": "disputed" if is_disputed else "verified",
            "explanation": explanation,
            "evidence": [evidence, *finding.evidence],
            "independent_sources": finding.independent_sources + 1,
            "correction": table.correction and placed(table.correction, read, shown),
            "leaning": None,
            "fallacies": finding.fallacies + [CHERRY_PICKING] * table.is_cherry_picked,
        }
    )
