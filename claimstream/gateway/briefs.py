"""Verdicts and reports in a few lines, for a model whose context is dear."""

from claimstream.rules.drafts.report import draft_summary
from claimstream.schemas.verdicts import FLAGGED, Evidence, Report, Verdict

MOST_QUOTES = 2
MOST_SENTENCES = 20


def of_verdict(verdict: Verdict) -> str:
    sure = "" if verdict.verdict == "unverified" else f" (confidence {verdict.confidence:.2f})"
    quotes = map(_quote, verdict.evidence[:MOST_QUOTES])
    return "\n".join([f"{verdict.verdict}{sure}: {verdict.explanation}", *quotes])


def of_report(report: Report) -> str:
    """List only the sentences that need attention. In a draft, that is any without support."""
    wanted = (*FLAGGED, "unverified") if report.sources else FLAGGED
    found = [sentence for sentence in report.sentences if sentence.verdict in wanted]
    found.sort(key=lambda sentence: sentence.verdict not in FLAGGED)
    lines = [draft_summary(report) if report.sources else _summary(report)]
    for sentence in found[:MOST_SENTENCES]:
        words = report.text[sentence.start : sentence.end]
        lines.append(f"- {sentence.verdict}: “{words}” {sentence.explanation}")
        lines += [_quote(one) for one in sentence.evidence[:1] if sentence.verdict in FLAGGED]
    if len(found) > MOST_SENTENCES:
        lines.append(f"{len(found) - MOST_SENTENCES} more are in the structured content.")
    return "\n".join(lines + [f"Dead link: {one.error}" for one in report.sources if one.error])


def _summary(report: Report) -> str:
    counts = ", ".join(f"{number} {label}" for label, number in report.counts)
    rating = f"Grade {report.grade}" if report.rated else "Not rated"
    why = f" Not compared: {report.not_compared}." if report.not_compared else ""
    return f"{rating}: {counts}.{why}"


def _quote(evidence: Evidence) -> str:
    page = f"page {evidence.page}" if evidence.page else None
    source = ", ".join(filter(None, [evidence.speaker, evidence.title, page, evidence.url]))
    return f"  {evidence.stance}: “{evidence.quote}” ({source or evidence.document_id})"
