"""Articles, their reports and their stories, laid out for a person."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from textwrap import shorten

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from claimstream.cli import render
from claimstream.cli.console import plain
from claimstream.rules.drafts.report import draft_summary
from claimstream.rules.stories.outline import NO_STORY
from claimstream.rules.verdict.explanation import counted, listed
from claimstream.schemas.checks import Article
from claimstream.schemas.stories import Story, StoryFact
from claimstream.schemas.verdicts import FLAGGED, Coverage, Report, SentenceVerdict

MOST_KEY_FACTS = 3
NEXT_STEPS = "Give another report with --against, or read its own links with --follow-links."
NO_HEADLINES = f"To have other reports found, run `feeds starter --headlines`. {NEXT_STEPS}"


def article(checked: Article, sentences: Sequence[SentenceVerdict]) -> RenderableType:
    """Lay out the whole text, with a tick by each confirmed sentence and each correction."""
    text, grid = checked.text or "", render.new_grid()
    grid.add_row(Text("ARTICLE", "bold"), plain(checked.title or "Untitled article", "bold"))
    for first, end in _runs(sentences, text):
        words = text[first.start : end]
        if first.verdict in FLAGGED:
            correction = first.correction and first.correction.moved(-first.start)
            grid.add_row(render.label(first.verdict), render.marked(words, correction, "bold"))
            grid.add_row("", plain(first.explanation, "dim"))
        elif first.verdict == "supported":
            grid.add_row(Text("✓", "green"), _marked(words, first))
        elif first.verdict and _is_partial(first):
            grid.add_row(render.label(first.verdict, first.unsupported), _marked(words, first))
        else:
            grid.add_row(Text("?" if first.verdict else "", "dim"), plain(words, "dim"))
    return Group(grid, "")


def draft(result: Report) -> RenderableType:
    """Lay out each sentence with its place in a source, and a quote where it is in doubt."""
    grid = render.new_grid()
    grid.add_row(Text("DRAFT", "bold"), plain(result.title or "Untitled draft", "bold"))
    for sentence in result.sentences:
        words = result.text[sentence.start : sentence.end]
        if sentence.verdict is None:
            grid.add_row("", plain(words, "dim"))
        elif sentence.verdict == "supported":
            places = dict.fromkeys(map(render.credit, sentence.evidence))
            shown = Text.assemble(plain(words), "  ", plain("; ".join(places), "dim"))
            grid.add_row(Text("✓", "green"), shown)
        else:
            correction = sentence.correction and sentence.correction.moved(-sentence.start)
            shown = render.marked(words, correction, "bold")
            shown = _marked(words, sentence) if _is_partial(sentence) else shown
            grid.add_row(render.label(sentence.verdict), shown)
            grid.add_row("", plain(sentence.explanation))
            render.add_quotes(grid, sentence.evidence)
    for source in result.sources:
        if source.error:
            grid.add_row(Text("DEAD LINK", "bold magenta"), plain(source.error))
    grid.add_row(Text("RESULT", "bold"), plain(draft_summary(result), "bold"))
    return grid


def preview(checked: Article, sentences: Sequence[SentenceVerdict]) -> RenderableType:
    grid = render.new_grid()
    for sentence in sentences:
        words = (checked.text or "")[sentence.start : sentence.end]
        grid.add_row(Text("so far ✓", "green"), _marked(words, sentence))
    return Group(grid, "")


def coverage(found: Sequence[Coverage]) -> RenderableType:
    grid = render.new_grid()
    _add_coverage(grid, found)
    return Group(grid, "")


def _add_coverage(grid: Table, found: Sequence[Coverage]) -> None:
    for one in found:
        where = " · ".join(filter(None, [one.url, "" if one.is_read else "not read", one.credit]))
        grid.add_row(
            Text("also in", "dim"), Text.assemble(plain(one.title), " ", plain(where, "dim"))
        )


def report(result: Report) -> RenderableType:
    grid = render.new_grid()
    grid.add_row(Text("REPORT", "bold"), plain(result.title or "Untitled article", "bold"))
    if result.url:
        grid.add_row("", plain(result.url, "dim"))
    grid.add_row("", plain(_summary(result)))
    for omission in result.omitted:
        grid.add_row(Text("left out", "dim"), plain(f"“{omission.text}”", "italic"))
        sources = counted(omission.independent_sources, "independent source")
        grid.add_row("", plain(f"{render.credit(omission.evidence[0])} · {sources}", "dim"))
    _add_coverage(grid, result.coverage)
    if result.not_compared == NO_STORY:
        grid.add_row(Text("next", "dim"), plain(NEXT_STEPS if result.looked_at else NO_HEADLINES))
    render.add_alerts(grid, result.text, result.tone)
    for fallacy in result.fallacies:
        words = shorten(result.text[fallacy.start : fallacy.end], 120, placeholder=" …")
        grid.add_row(Text("fallacy", "dim"), plain(f"{render.as_words(fallacy.kind)}: “{words}”"))
    render.add_diagnostics(
        grid, [failure for failure in result.diagnostics if failure.stage in ("decompose", "tone")]
    )
    return Group(grid, "")


def story(found: Story) -> RenderableType:
    grid = render.new_grid()
    grid.add_row(Text("STORY", "bold"), plain(found.title, "bold"))
    reports = counted(len(found.documents), "report")
    sources = counted(found.independent_sources, "independent source")
    names = listed(list(dict.fromkeys(report.source for report in found.reports if report.source)))
    named_sources = f"{sources}: {names}" if names else sources
    grid.add_row("", plain(f"{reports} from {named_sources}. Id {found.story_id}.", "dim"))
    for fact in found.discrepancies:
        label = Text("CORRECTED", "bold blue") if fact.mended_at else render.label(fact.verdict)
        grid.add_row(label, render.marked(fact.claim, fact.correction))
        for line in _versions(fact, found):
            grid.add_row("", plain(line, "dim"))
    for fact in found.updates:
        grid.add_row(Text("MOVED", "bold"), plain(fact.claim))
        for line in _versions(fact, found):
            grid.add_row("", plain(line, "dim"))
    for edit in found.edits:
        how = (
            f"“{edit.was_words}” to “{edit.now_words}”" if edit.now else f"“{edit.was}” to nothing"
        )
        note = "with a correction note" if edit.is_noted else "with no correction note"
        when = f"{edit.edited_at:%Y-%m-%d %H:%M %Z}"
        grid.add_row(Text("EDIT", "bold"), plain(f"{edit.source} changed {how} on {when}, {note}."))
    for fact in found.key_facts[:MOST_KEY_FACTS]:
        first = fact.first_reported_by
        grid.add_row(
            Text("✓", "green") if fact.verdict == "supported" else Text("?", "dim"),
            plain(fact.claim),
        )
        grid.add_row(
            "", plain(f"First in {first.source or first.title or first.document_id}", "dim")
        )
    return Group(grid, "")


def _versions(fact: StoryFact, story: Story) -> Iterator[str]:
    names = {one.document_id: one.source or f"document {one.document_id}" for one in story.reports}
    for version in fact.versions:
        outlets = listed(list(dict.fromkeys(names[name] for name in version.documents)))
        yield f"“{version.says}”: {counted(version.independent_sources, 'source')}, {outlets}"


def _is_partial(sentence: SentenceVerdict) -> bool:
    """Whether it has unsupported words, and others too."""
    return any(
        (run.start, run.end) != (sentence.start, sentence.end) for run in sentence.unsupported
    )


def _marked(words: str, first: SentenceVerdict) -> Text:
    unsupported = [run.moved(-first.start) for run in first.unsupported]
    return render.marked(words, None, unsupported=unsupported)


def _runs(sentences: Sequence[SentenceVerdict], text: str) -> Iterator[tuple[SentenceVerdict, int]]:
    """Group the consecutive clauses of a paragraph that have the same verdict.

    Return each group's first clause and the offset at which the group ends. A clause that is
    flagged, or has unsupported words, is always a group of its own.
    """
    firsts = list(sentences[:1]) + [
        sentence
        for before, sentence in pairwise(sentences)
        if before.verdict != sentence.verdict
        or sentence.verdict in FLAGGED
        or _is_partial(before)
        or _is_partial(sentence)
        or "\n" in text[before.end : sentence.start]
    ]
    return zip(firsts, [*(first.start for first in firsts[1:]), len(text)], strict=False)


def _summary(result: Report) -> str:
    counts = result.counts
    rating = f"Grade {result.grade}, {result.trust_score}/100" if result.rated else "Not rated"
    facts = counted(sum(dict(counts).values()), "fact")
    tally = (
        f"of {facts}, {counts.supported} supported, {counts.refuted} refuted, "
        f"{counts.mixed} mixed and {counts.unverified} unverified"
    )
    has_facts = any(dict(counts).values())
    sentences = [f"{rating}: {tally if has_facts else result.not_checked}."]
    if result.rated and result.grade_limit:
        sentences.append(f"The grade is no higher because {result.grade_limit}.")
    if result.skipped:
        skipped = counted(len(result.skipped), "key claim")
        sentences.append(f"Skipped {skipped}: {result.skipped[0].reason}.")
    if result.compared_with:
        sentences.append(f"Compared with {listed(result.compared_with)}.")
    elif has_facts and result.not_compared:
        sentences.append(f"Not compared: {result.not_compared}.")
    if result.looked_at and not result.compared_with:
        sentences.append(result.looked_at)
    if result.partial:
        sentences.append("Only part of the article could be read.")
    if result.transcribed_from:
        sentences.append(render.TRANSCRIBED[result.transcribed_from])
    return " ".join(sentences)
