"""Finds the words in which two editions of an article differ, and those that change a fact."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz import fuzz, process

from claimstream.text.attribution import quotations
from claimstream.text.grammar import negatives
from claimstream.text.numbers.quantities import quantities
from claimstream.text.sentences import Span, covering, sentences
from claimstream.text.words import content

MOST_SENTENCES = 200
"""The most changed sentences that are compared. With more, the article has been rewritten."""
SAME_SENTENCE = 65
"""The similarity, out of 100, at which a new sentence is an old one edited."""
LEAST_WORDS = 4
"""A shorter line, such as "Updated at 10:34", states no fact."""

_TOKEN = re.compile(r"[$£€₹¥]?\w+(?:[.,:'’-]\w+)*%?")
_NOTE = re.compile(
    r"(?i)\b(?:correction|clarification|editor['’]s note|(?:earlier|previous|original) version"
    r"|(?:was|been) (?:corrected|amended|updated))\b|\bcorrects\b"
)


class Wording(NamedTuple):
    """One edition's sentence, and the words in it that the other edition lacks."""

    sentence: Span
    words: Span


class Change(NamedTuple):
    old: Wording
    new: Wording | None
    """None if the sentence was taken out."""
    is_of_a_fact: bool
    """It is of a figure, a name, a day, a "not" or a quotation's words."""


def changes(old: str, new: str) -> Iterator[Change]:
    before, after = ({span.of(text): span for span in sentences(text)} for text in (old, new))
    added = [text for text in after if text not in before][:MOST_SENTENCES]
    for text in [text for text in before if text not in after][:MOST_SENTENCES]:
        was = before[text]
        match = process.extractOne(text, added, scorer=fuzz.ratio, score_cutoff=SAME_SENTENCE)
        if match is None:
            yield Change(Wording(was, was), None, is_of_a_fact=False)
            continue
        edited, now = match[0], after[match[0]]
        for ours, theirs, is_of_a_fact in _differences(text, edited):
            both = Wording(was, ours.moved(was.start)), Wording(now, theirs.moved(now.start))
            yield Change(*both, is_of_a_fact and len(text.split()) >= LEAST_WORDS)


def gains_a_note(old: str, new: str) -> bool:
    return len(_NOTE.findall(new)) > len(_NOTE.findall(old))


def _differences(old: str, new: str) -> Iterator[tuple[Span, Span, bool]]:
    tokens = [[Span(*token.span()) for token in _TOKEN.finditer(text)] for text in (old, new)]
    first, other = (_TOKEN.findall(text.lower().replace("’", "'")) for text in (old, new))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, first, other).get_opcodes():
        if kind == "equal" or not all(tokens):
            continue
        # Words that were only put in or taken out are shown with their neighbours.
        wider = int(kind != "replace")
        ours = _with_figures(covering(tokens[0][max(start - wider, 0) : end + wider]), old)
        theirs = _with_figures(
            covering(tokens[1][max(new_start - wider, 0) : new_end + wider]), new
        )
        is_denied = bool(negatives(ours.of(old))) != bool(negatives(theirs.of(new)))
        yield ours, theirs, is_denied or (not wider and _is_another_fact(old, ours, new, theirs))


def _with_figures(span: Span, text: str) -> Span:
    figures = (Span(figure.start, figure.end) for figure in quantities(text))
    return covering([span, *filter(span.overlaps, figures)])


def _is_another_fact(old: str, ours: Span, new: str, theirs: Span) -> bool:
    both = ours.of(old), theirs.of(new)
    values = [[(one.low, one.high) for one in quantities(words)] for words in both]
    if all(values):
        return values[0] != values[1]
    is_quoted = any(map(ours.overlaps, quotations(old)))
    # A capital at a sentence's start shows no name.
    has_names = all(re.search(r"\d|(?<!\w)[A-ZÀ-Þ]", words) for words in both)
    has_names = has_names and bool(ours.start or len(both[0].split()) > 1 or _is_name(old, ours))
    return (is_quoted or has_names) and content(both[0]) != content(both[1])


def _is_name(text: str, opening: Span) -> bool:
    return text[opening.end :].lstrip()[:1].isupper()
