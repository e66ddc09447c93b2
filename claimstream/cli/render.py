"""Verdicts and other results, laid out for a person."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby
from textwrap import shorten

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from claimstream.cli.console import plain
from claimstream.schemas.broadcasts import SpokenLine
from claimstream.schemas.locators import Medium
from claimstream.schemas.lookups import YEAR, Lookup
from claimstream.schemas.research import Diagnostic
from claimstream.schemas.verdicts import (
    Analysis,
    ArticleVerdict,
    Correction,
    Evidence,
    Label,
    Match,
    ToneAlert,
    Verdict,
    Words,
)
from claimstream.text.words import WORD

MOST_QUOTES = 3

TRANSCRIBED: dict[Medium, str] = {
    "speech": "Transcribed by machine, which may have misheard it.",
    "image": "Read from a picture by machine. Only the words are checked, and not the picture.",
}

_COLOURS = {"supported": "green", "refuted": "red", "mixed": "yellow", "unverified": "blue"}
_STANCES = {"supports": "for", "refutes": "against", "neutral": "related"}


def verdict(result: Verdict) -> RenderableType:
    grid = new_grid()
    # An editor rules on the whole claim.
    unsupported = [] if result.review else result.unsupported
    grid.add_row(
        label(result.verdict, unsupported),
        marked(result.claim, result.correction, "bold", unsupported),
    )
    notes = [] if result.verdict == "unverified" else [f"Confidence {result.confidence:.2f}."]
    notes += [f"As of {result.claim_date}."] if result.claim_date else []
    notes += [f"Revision {result.revision}."] if result.revision > 1 else []
    notes += [f"The wording suggests: {as_words(name)}." for name in result.fallacies]
    notes += [f"Unavailable: {', '.join(result.degraded)}."] if result.degraded else []
    if isinstance(result, ArticleVerdict) and result.speaker:
        grid.add_row(Text("said by", "dim"), plain(result.speaker))
    if isinstance(result, ArticleVerdict) and (place := _place(result.page, result.at_seconds)):
        grid.add_row(Text("at", "dim"), place)
    if result.transcribed_from:
        grid.add_row("", Text(TRANSCRIBED[result.transcribed_from], "dim"))
    if result.context:
        meanings = "; ".join(
            f"“{reference.words}” is {reference.meaning}" for reference in result.context
        )
        grid.add_row(Text("context", "dim"), plain(meanings))
    grid.add_row("", plain(" ".join([result.explanation, *notes])))
    if result.change:
        grid.add_row(Text("changed", "dim"), plain(result.change.summary))
    _add_failures(grid, result)
    add_quotes(grid, result.evidence, "nearest" if result.leaning else None)
    cited = {item.document_id for item in result.evidence}
    _add_matches(
        grid, [match for match in result.fact_checks if match.fact_check_id not in cited][:2]
    )
    return Group(grid, "")


def spoken(line: SpokenLine) -> RenderableType:
    grid = new_grid()
    words = f"{line.speaker}: {line.text}" if line.speaker else line.text
    grid.add_row(Text(clock(line.at_seconds), "dim"), plain(words, "dim"))
    return grid


def repeat(line: SpokenLine) -> RenderableType:
    grid = new_grid()
    grid.add_row(Text("REPEAT", "bold magenta"), plain(line.text, "bold"))
    _add_matches(grid, line.fact_checks[:2])
    return Group(grid, "")


def clock(seconds: float) -> str:
    return str(timedelta(seconds=int(seconds))).removeprefix("0:")


def matches(claim: str, found: list[Match]) -> RenderableType:
    grid = new_grid()
    grid.add_row(Text("CLAIM", "bold"), plain(claim, "bold"))
    _add_matches(grid, found)
    if not found:
        grid.add_row("", "Memory holds no fact-checks. Add some with `ingest --fact-checks`.")
    return Group(grid, "")


def analysis(text: str, result: Analysis) -> RenderableType:
    grid = new_grid()
    grid.add_row(Text("TEXT", "bold"), plain(shorten(text, 300, placeholder=" …"), "bold"))
    grid.add_row(Text("worth", "dim"), f"{result.checkworthy:.2f} that it is worth checking")
    leaning = "fake" if result.style_fake >= 0.5 else "real"
    phrases = ", ".join(f"“{item.phrase}”" for item in result.phrases)
    style = f"{result.style_fake:.2f} that it reads like fake news"
    grid.add_row(
        Text("style", "dim"), plain(f"{style}. Leaning {leaning}: {phrases}" if phrases else style)
    )
    add_alerts(grid, text, result.tone)
    for name in result.fallacies:
        grid.add_row(Text("fallacy", "dim"), as_words(name))
    return Group(grid, "")


def lookup(result: Lookup) -> RenderableType:
    grid = new_grid()
    shown = "Not found" if result.value is None else f"{result.value:,.12g} {result.unit or ''}"
    if result.unit == YEAR and result.value:
        shown = f"{result.value:.0f}"
    grid.add_row(
        Text("VALUE", "bold"), plain(f"{result.entity}, {result.attribute}: {shown}", "bold")
    )
    trust = "" if result.value is None else f" Trust {result.trust_score:.2f}."
    grid.add_row("", plain(result.explanation + trust))
    for source in result.sources:
        grid.add_row(
            Text("for" if source.agrees else "against", "dim"), plain(f"“{source.quote}”", "italic")
        )
        credit = " · ".join(filter(None, [source.title, source.url, source.credit]))
        grid.add_row("", plain(credit or f"document {source.document_id}", "dim"))
    return Group(grid, "")


def failure(reason: str) -> RenderableType:
    grid = new_grid()
    grid.add_row(Text("FAILED", "bold magenta"), plain(reason))
    return Group(grid, "")


def label(name: Label, unsupported: Sequence[Words] = ()) -> Text:
    shown = "partly confirmed" if name == "unverified" and unsupported else name
    return Text(shown.upper(), f"bold {_COLOURS[name]}")


def marked(
    text: str, correction: Correction | None, style: str = "", unsupported: Sequence[Words] = ()
) -> Text:
    """Return the text with its wrong words struck out, and the source's words in brackets.

    Words that no source has are bracketed as unconfirmed, which shows without colour too.
    """
    if unsupported:
        return _with_unsupported(text, unsupported, style)
    if correction is None:
        return plain(text, style)
    before, after = text[: correction.start], text[correction.end :]
    # A correction of the whole text is left unmarked, because the quote shown below says more.
    if not WORD.search(before + after):
        return plain(text, style)
    return Text.assemble(
        plain(before),
        " " if before[-1:].isspace() else "",
        plain(text[correction.start : correction.end], "strike red"),
        " ",
        plain(f"[{correction.source_says}]", "green"),
        " " if after[:1].isspace() else "",
        plain(after),
        style=style,
    )


def add_quotes(grid: Table, evidence: list[Evidence], heading: str | None = None) -> None:
    for item in _quotes(evidence):
        stance = Text(heading or _STANCES[item.stance], "dim")
        grid.add_row(stance, plain(f"“{item.quote}”", "italic"))
        grid.add_row("", plain(credit(item) or f"document {item.document_id}", "dim"))


def new_grid() -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(width=10, justify="right")
    grid.add_column(overflow="fold")
    return grid


def _with_unsupported(text: str, unsupported: Sequence[Words], style: str) -> Text:
    places = {place for run in unsupported for place in range(run.start, run.end)}
    shown = Text(style=style)
    for is_unsupported, run in groupby(enumerate(text), lambda point: point[0] in places):
        words = "".join(character for _, character in run)
        # `plain` trims each run, so the spaces between runs are put back.
        shown.append(" " if shown and words[0].isspace() else "")
        shown.append(plain(f"[unconfirmed: {words}]", "yellow") if is_unsupported else plain(words))
        shown.append(" " if words.strip() and words[-1].isspace() else "")
    shown.rstrip()
    return shown


def _add_failures(grid: Table, result: Verdict) -> None:
    last_words = {step.provider: step.summary for step in result.trace}
    for name in result.degraded:
        if name in last_words:
            grid.add_row(Text("search", "dim"), plain(last_words[name]))
    add_diagnostics(grid, result.diagnostics)


def add_diagnostics(grid: Table, diagnostics: list[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        parts = diagnostic.model_dump(exclude={"model", "message", "fault"}, exclude_none=True)
        details = ", ".join(f"{as_words(name)} {value}" for name, value in parts.items())
        grid.add_row(
            Text("LLM", "dim"), plain(f"{diagnostic.model}: {diagnostic.message} ({details}).")
        )


def _add_matches(grid: Table, found: list[Match]) -> None:
    for match in found:
        rating = f"rated {match.rating}" if match.rating else "with no rating"
        grid.add_row(Text(match.relation, "dim"), plain(f"Fact-check of “{match.claim}”, {rating}"))
        grid.add_row("", plain(credit(match) or f"fact-check {match.fact_check_id}", "dim"))


def add_alerts(grid: Table, text: str, alerts: list[ToneAlert]) -> None:
    for alert in alerts:
        marked = shorten(text[alert.start : alert.end], 120, placeholder=" …")
        grid.add_row(
            Text("tone", "dim"), plain(f"{as_words(alert.kind)} ({alert.severity}): “{marked}”")
        )


def as_words(name: str) -> str:
    return name.replace("_", " ")


def _quotes(evidence: list[Evidence]) -> list[Evidence]:
    """Choose the quotes to show: the best of each side first, so that a conflict shows both."""
    deciding = [item for item in evidence if item.stance != "neutral"]
    best = list({item.stance: item for item in reversed(deciding)}.values())[::-1]
    return (best + [item for item in deciding if item not in best])[:MOST_QUOTES] or evidence[:1]


def credit(item: Evidence | Match) -> str:
    day = item.published_at.date().isoformat() if item.published_at else None
    parts = [item.title, day, item.url]
    if isinstance(item, Evidence):
        parts += [_place(item.page, item.at_seconds), item.speaker, item.credit]
        parts += ["transcribed by machine"] if item.transcribed_from else []
    return " · ".join(filter(None, parts))


def _place(page: int | None, at_seconds: float | None) -> str:
    return f"page {page}" if page else "" if at_seconds is None else clock(at_seconds)
