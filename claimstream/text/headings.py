"""Finds what each passage stands under: Markdown's headings, and the lead-in of its list."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from textwrap import shorten

from markdown_it import MarkdownIt
from markdown_it.token import Token

from claimstream.text.sentences import WRAPPED_WIDTH, Span, passages, sentences

LONGEST_HEADING = 250

# Plain text is read too, where an indent or a tag does not open a block of code.
_BLOCKS = MarkdownIt().disable(["code", "html_block", "reference", "inline", "text_join"])
# Bullets become Markdown's dashes. Each character is replaced by exactly one, so offsets hold.
_AS_MARKDOWN = str.maketrans("•◦▪‣●–\r", "------ ")
_LISTS = ("bullet_list_open", "ordered_list_open")
_EMPHASIS = "*_ \t\r"


def headed_passages(text: str, title: str = "") -> list[tuple[Span, str]]:
    """Return each passage with its headings, outermost first, except any that equals the title."""
    sections = list(_sections(text))
    starts = [start for start, _ in sections]
    found = []
    for span in _passages_between(text, starts):
        _, labels = sections[bisect_right(starts, span.start) - 1]
        found.append((span, _joined([label for label in labels if label not in ("", title)])))
    return found


def _passages_between(text: str, starts: list[int]) -> Iterator[Span]:
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield from (span.moved(start) for span in passages(text[start:end]))


def _joined(labels: Sequence[str]) -> str:
    outer = [label if label[-1] in ".:?!" else f"{label}." for label in labels[:-1]]
    return " ".join([*outer, *labels[-1:]])


def _sections(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each offset at which the headings change, with the headings that apply from there."""
    line_starts, lines = zip(*_markdown_lines(text), strict=True)
    offsets = [*line_starts, len(text)]
    tokens = _BLOCKS.parse("\n".join(lines))
    headings: dict[str, str] = {}
    lead_ins: list[str] = []
    list_ends: list[int] = []
    yield 0, []
    for place, token in enumerate(tokens):
        start, end = (offsets[line] for line in token.map or (0, 0))
        if token.type == "heading_open" and not lead_ins:
            if not _is_underlined_prose(token, tokens[place + 1].content):
                headings = {tag: words for tag, words in headings.items() if tag < token.tag}
                yield start, [*headings.values()]
                headings[token.tag] = _label(_without_marks(text[start:end]))
                yield end, [*headings.values()]
        elif token.type in _LISTS:
            # A paragraph is three tokens, and its opening one gives its lines.
            above = place and tokens[place - 1].tag == "p" and tokens[place - 3].map
            lead_ins.append(_lead_in(text[offsets[above[0]] : start]) if above else "")
            list_ends.append(end)
            if lead_ins[-1]:
                yield start, [*headings.values(), *lead_ins]
        elif token.tag in ("ul", "ol"):
            end = list_ends.pop()
            if lead_ins.pop():
                yield end, [*headings.values(), *lead_ins]


def _markdown_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its offset, adding the blank lines that Markdown needs to end a list."""
    offset, previous = 0, ""
    for line in text.translate(_AS_MARKDOWN).split("\n"):
        is_wrapped = len(previous) in WRAPPED_WIDTH and not previous.rstrip().endswith(".")
        is_lead_in = line.rstrip(_EMPHASIS).endswith(":")
        if line.lstrip("*")[:1].isupper() and (is_lead_in or not is_wrapped):
            yield offset, ""
        yield offset, line
        offset, previous = offset + len(line) + 1, line


def _is_underlined_prose(heading: Token, words: str) -> bool:
    """Whether this is a paragraph above a rule of dashes, which Markdown takes for a heading."""
    is_prose = "\n" in words or words.endswith((".", ",")) or len(words) > LONGEST_HEADING
    return is_prose and not heading.markup.startswith("#")


def _without_marks(heading: str) -> str:
    return heading.partition("\n")[0].strip("#> \t\r")


def _lead_in(paragraph: str) -> str:
    line = paragraph.rstrip().rpartition("\n")[2].strip(_EMPHASIS + "-•")
    return _label(sentences(line)[-1].of(line)) if line.endswith(":") else ""


def _label(words: str) -> str:
    return shorten(words.strip(_EMPHASIS), LONGEST_HEADING, placeholder="…")
