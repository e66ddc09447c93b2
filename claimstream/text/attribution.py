"""Finds who a parsed sentence says is speaking, and what they say."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from claimstream.text import grammar
from claimstream.text.grammar import children, is_name, span_of
from claimstream.text.sentences import Span
from claimstream.text.words import word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

QUOTED_WORDS = 4
"""Fewer words than this in quotation marks are a term or a title, and not something said."""

# A quotation that runs on into the next paragraph is not closed.
_QUOTATION = re.compile(r"“([^“”]+)(?:”|$)|(?<!\w)\"(?=\S)([^\"]+)(?:\"|$)|^([^“”]+)”")
SAYING = word_set(
    """say tell write add state announce declare claim argue insist assert note tweet post explain
    warn continue conclude ask reply respond testify report confirm acknowledge"""
)


class Attribution(NamedTuple):
    voice: Token
    """The head of the phrase that says who speaks: "she", "Orr" or "spokesman"."""
    content: Span | None
    """What the speaker says, or None if it is not one unbroken span."""


def quotations(sentence: str) -> list[Span]:
    """Return the spans between quotation marks, without the marks."""
    return [Span(*match.span(match.lastindex or 0)) for match in _QUOTATION.finditer(sentence)]


def attribution(sentence: Doc, quoted: list[Span]) -> Attribution | None:
    text = sentence.text
    said = [span for span in quoted if len(span.of(text).split()) >= QUOTED_WORDS]
    outside = [word for word in sentence if not any(s.start <= word.idx < s.end for s in quoted)]
    for verb in outside:
        if verb.pos_ != "VERB" or children(verb, "neg", "auxpass"):
            continue
        # Any verb reports the quotation that it introduces, as in "she cautioned: “…”".
        introduces = any(
            text[verb.idx + len(verb) : span.start - 1] in (": ", ", ") for span in said
        )
        voice = _voice(verb, outside) if introduces or verb.lemma_ in SAYING else None
        # In "51 percent say…", the fact is how many say so.
        if voice is None or voice.ent_type_ == "PERCENT":
            continue
        # The parser often takes a verb inside a quotation for the main one.
        if introduces or _is_beside(verb, voice, said):
            whole = len(said) == 1 and said[0].of(text)[0].isupper()
            return Attribution(voice, _trimmed(said[0], text) if whole else _reported(verb))
        if verb.dep_ in ("ROOT", "parataxis") and (children(verb, "ccomp") or verb.dep_ != "ROOT"):
            return Attribution(voice, _reported(verb))
    return None


def voice_of(verb: Token) -> Token | None:
    """Return who or what speaks through this verb. In "a post saying that", it is the post."""
    return verb.head if verb.dep_ == "acl" else _voice(verb, list(verb.doc))


def named_in(voice: Token) -> Token:
    """Return the name in "a spokesman, Ann Orr,", or else the voice itself."""
    names = [word for word in children(voice, "appos") if is_name(word)]
    return names[0] if names and not is_name(voice) else voice


def phrase(voice: Token) -> Span:
    """Return the span of the voice and the words that identify it, without asides."""
    owners = [word for word in children(voice, "prep") if word.lower_ in ("for", "of")]
    own = owners[:1] if not is_name(voice) or voice.ent_type_ == "ORG" else []
    end = span_of(own[0]).end if own and len(list(own[0].subtree)) < 8 else voice.idx + len(voice)
    lefts = [
        word for word in voice.lefts if word.dep_ in ("det", "amod", "compound", "poss", "nmod")
    ]
    return Span(span_of(lefts[0]).start if lefts else voice.idx, end)


def _voice(verb: Token, outside: list[Token]) -> Token | None:
    subjects = [word for word in children(verb, "nsubj") if word in outside]
    # In "…,” said Ann Orr", the parser may take her for an object.
    inverted = verb.i and verb.nbor(-1).is_quote
    subjects += [word for word in verb.rights if inverted and word.pos_ in ("PROPN", "NOUN")]
    if not subjects and verb.dep_ in ("conj", "advcl") and verb.head in outside:
        subjects = children(verb.head, "nsubj")
    return next((word for word in subjects if word.tag_ not in ("WP", "WDT")), None)


def _is_beside(verb: Token, voice: Token, said: list[Span]) -> bool:
    """Whether this verb reports the quotation, and is not just somewhere in its sentence."""
    first = min(verb.idx, phrase(voice).start)
    follows = any(0 <= first - span.end <= 3 for span in said)
    return follows or (verb.dep_ == "ROOT" and any(verb.idx < span.start for span in said))


def _reported(verb: Token) -> Span | None:
    clauses = children(verb, "ccomp")
    if len(clauses) != 1 or children(verb, "conj") or not grammar.subject(clauses[0]):
        return None
    start, end = span_of(clauses[0])
    marks = [word for word in children(clauses[0], "mark") if word.lower_ == "that"]
    return Span(marks[0].nbor().idx if marks and marks[0].idx == start else start, end)


def _trimmed(span: Span, text: str) -> Span:
    return Span(span.start, span.start + len(span.of(text).rstrip(", ")))
