"""Cuts from a claim, as people really word one, the parts that a table may settle alone."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from claimstream.text.parsed import ParsedClaim
from claimstream.text.sentences import Span
from claimstream.text.words import WORD, content

MOST_PIECES = 6

# What follows one of these adds to the words before it, and does not narrow them.
_JOINT = re.compile(
    r"(?P<clause>,? \[?(?:and|but|while)\]? (?=(?:\S+ ){0,5}?(?:ha[sd]|have|is|are|was|were)\b)|; "
    r"|,(?= (?:the|its|a) (?:\w+est|most|first|record)\b))"
    r"|,(?= (?:\w+(?<!clud)(?<!count)ing|which|since|under|despite|thanks|according|up|down)\b)"
    r"|(?<=^Well),|(?<=^So),|(?<=^Look),"
)
ASIDE = re.compile(r" ?(?:--|[—–] )[^—–]{3,200}?(?:--| [—–])|(?<=for) a record(?= \d)")


class Part(NamedTuple):
    text: str
    left_out: list[Span]
    """The claim's other words."""
    may_refute: bool
    """What is left out could not make these words true, were they false alone."""


def parts(claim: ParsedClaim) -> Iterator[Part]:
    """Yield each clause of the claim, the longest first, without its asides."""
    asides = [Span(*found.span()) for found in ASIDE.finditer(claim.text)]
    pieces = [piece for sentence in claim.sentences for piece in _pieces(claim.text, sentence.span)]
    if len(pieces) + len(asides) == 1 or len(pieces) > MOST_PIECES:
        return
    are_clauses = len(claim.sentences) == 1 and not asides and all(flag for _, flag in pieces)
    for piece, _ in sorted(pieces, key=lambda one: one[0].start - one[0].end):
        inside = [aside for aside in asides if piece.holds(aside)]
        edges = [piece.start, *(edge for aside in inside for edge in aside), piece.end]
        kept = " ".join(
            claim.text[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)
        )
        others = sorted([*inside, *(other for other, _ in pieces if other != piece)])
        left_out = [words for span in others if (words := _words_in(span, claim.text))]
        yield Part(f"{kept.rstrip('.')}.", left_out, are_clauses and piece == pieces[0][0])


def _pieces(text: str, sentence: Span) -> Iterator[tuple[Span, bool]]:
    """Yield the sentence's pieces, each with whether it is a statement of its own."""
    joints = list(_JOINT.finditer(sentence.of(text)))
    for before, after in pairwise([None, *joints, None]):
        start, end = (
            before.end() if before else 0,
            after.start() if after else len(sentence.of(text)),
        )
        yield Span(start, end).moved(sentence.start), before is None or bool(before["clause"])


def _words_in(span: Span, text: str) -> Span | None:
    words = list(WORD.finditer(text, *span))
    is_telling = words and content(span.of(text)) - {"well", "look"}
    return Span(words[0].start(), words[-1].end()) if is_telling else None
