"""Verdicts and reports, laid out for a person."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from claimstream.cli.console import plain
from claimstream.schemas.verdicts import Evidence, Report, Verdict

MOST_QUOTES = 3

_COLOURS = {"supported": "green", "refuted": "red", "mixed": "yellow", "unverified": "blue"}
_STANCES = {"supports": "for", "refutes": "against", "neutral": "related"}


def verdict(result: Verdict) -> RenderableType:
    grid = _grid()
    label = Text(result.verdict.upper(), f"bold {_COLOURS[result.verdict]}")
    grid.add_row(label, plain(result.claim, "bold"))
    notes = [] if result.verdict == "unverified" else [f"Confidence {result.confidence:.2f}."]
    notes += [f"Revision {result.revision}."] if result.revision > 1 else []
    grid.add_row("", plain(" ".join([result.explanation, *notes])))
    for item in _quotes(result.evidence):
        grid.add_row(Text(_STANCES[item.stance], "dim"), plain(f"“{item.quote}”", "italic"))
        grid.add_row("", plain(_credit(item), "dim"))
    return Group(grid, "")


def report(result: Report, *, with_claims: bool = True) -> RenderableType:
    grid = _grid()
    grid.add_row(Text("REPORT", "bold"), plain(result.title or "Untitled article", "bold"))
    if result.url:
        grid.add_row("", plain(result.url, "dim"))
    grid.add_row("", plain(_summary(result)))
    return Group(grid, "", *(map(verdict, result.claims) if with_claims else ()))


def failure(reason: str) -> RenderableType:
    grid = _grid()
    grid.add_row(Text("FAILED", "bold magenta"), plain(reason))
    return Group(grid, "")


def _grid() -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(width=10, justify="right")
    grid.add_column(overflow="fold")
    return grid


def _quotes(evidence: list[Evidence]) -> list[Evidence]:
    """The best of each side first, so that a conflict always shows both."""
    deciding = [item for item in evidence if item.stance != "neutral"]
    best = list({item.stance: item for item in reversed(deciding)}.values())[::-1]
    return (best + [item for item in deciding if item not in best])[:MOST_QUOTES] or evidence[:1]


def _credit(item: Evidence) -> str:
    day = item.published_at.date().isoformat() if item.published_at else None
    return " · ".join(filter(None, [item.title, day, item.url])) or f"document {item.document_id}"


def _summary(result: Report) -> str:
    decided = sum(claim.verdict != "unverified" for claim in result.claims)
    rating = f"Grade {result.grade}, {result.trust_score}/100" if result.rated else "Not rated"
    reason = result.not_checked or f"{decided} of {len(result.claims)} claims decided"
    return f"{rating}: {reason}." + " Only part of the article could be read." * result.partial
