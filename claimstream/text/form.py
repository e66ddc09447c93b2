"""What a parsed sentence's grammar says of it: whether it states a fact, and stands alone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from claimstream.text import grammar
from claimstream.text.dates import is_relative
from claimstream.text.grammar import children, is_name
from claimstream.text.sentences import Span
from claimstream.text.words import word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_PERSONAL = word_set("i me we us you my mine our your")
_OPINING = word_set("think believe hope feel love hate like wish want wonder guess suppose seem")
_CHANGING = word_set(
    "rise fall grow shrink drop climb increase decrease decline double halve surge profit loss"
)
_POINTING = word_set("this these those such here another other former latter")


@dataclass(frozen=True)
class Form:
    is_clause: bool
    """The sentence has a subject and a finite verb."""
    is_question: bool
    is_opinion: bool
    """The sentence says what someone thinks, or what should or might be."""
    is_personal: bool
    """The sentence speaks of its writer or to its reader."""
    is_change: bool
    """The sentence says that something rose or fell. "Grew up" and "fell out" do not."""
    pronoun_subject: Span | None
    """An "it", a "they" or a "that" which the sentence is about."""
    stands_alone: bool
    """The sentence names what it is about, and points to nothing outside itself."""


def form_of(sentence: Doc) -> Form:
    verb = grammar.root(sentence)
    clauses = [word for word in sentence if grammar.is_finite(word) and grammar.subject(word)]
    modals = {word.lower_ for word in grammar.auxiliaries(verb)}
    return Form(
        is_clause=bool(clauses) and not _is_bare_tag(verb),
        is_question=sentence.text.rstrip("\"”’') ").endswith("?"),
        is_opinion=verb.lemma_ in _OPINING or bool(modals & {"should", "ought", "must", "might"}),
        is_personal=any(word.lower_ in _PERSONAL and word.pos_ == "PRON" for word in sentence),
        is_change=any(word.lemma_ in _CHANGING and not children(word, "prt") for word in sentence),
        pronoun_subject=_pronoun_subject(verb),
        stands_alone=_names_its_subject(verb)
        and not any(map(_points_outside, sentence))
        and not is_relative(sentence.text),
    )


def _is_bare_tag(verb: Token) -> bool:
    """Whether this is a "she said in Ohio" that has been cut off from what she said."""
    has_more = any(word.is_quote or (word != verb and grammar.is_finite(word)) for word in verb.doc)
    return verb.lemma_ == "say" and not has_more and not children(verb, "dobj", "xcomp", "ccomp")


def _pronoun_subject(verb: Token) -> Span | None:
    doer = grammar.subject(verb)
    is_vague = doer is not None and doer.pos_ == "PRON" and doer.lower_ not in _PERSONAL
    return grammar.span_of(doer) if doer is not None and is_vague else None


def _names_its_subject(verb: Token) -> bool:
    """Whether the subject is clear without context.

    "The Skerrin Bridge" and "vaccines" are, while "the deal" and a past-tense "officers" are not.
    """
    doer = grammar.subject(verb)
    if doer is None or doer.pos_ == "PRON":
        return False
    if any(is_name(word) for word in doer.subtree):
        return True
    return not children(doer, "det") and verb.tag_ in ("VBZ", "VBP", "VB")


def _points_outside(word: Token) -> bool:
    if word.tag_ in ("PRP", "PRP$"):
        return word.lower_ in _PERSONAL or not any(map(is_name, word.doc[: word.i]))
    return word.lower_ in _POINTING and not is_name(word) and word.dep_ != "amod"
