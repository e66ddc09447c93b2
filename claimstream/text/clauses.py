"""Finds a parsed sentence's subject, and the statements of a compound sentence."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from claimstream.text import grammar
from claimstream.text.grammar import children
from claimstream.text.negation import denials
from claimstream.text.sentences import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token


def written(words: Iterable[Token]) -> str:
    """Join some words of a sentence, in their order and with the spaces that they had."""
    chosen = sorted(set(words))
    indexes = {word.i for word in chosen}
    return "".join(
        word.text_with_ws if word.i + 1 in indexes else f"{word.text} " for word in chosen
    ).strip(" ,;")


def without(head: Token, parts: Collection[Token]) -> list[Token]:
    """Return the words of the head's phrase, leaving out the phrases of `parts`."""
    left_out = {word for part in parts for word in part.subtree}
    return [word for word in head.subtree if word not in left_out]


def subject_words(verb: Token) -> list[Token]:
    """Return the verb's subject, without any clause or aside on it, unless that is a name."""
    doer = grammar.subject(verb)
    if doer is None:
        return []
    asides = [
        word
        for word in doer.subtree
        if word.dep_ in ("relcl", "acl") or (word.dep_ == "appos" and not grammar.is_name(word))
    ]
    # The parser takes the town of "Paris, Texas has" for an adverb.
    towns = [word for word in children(verb, "npadvmod") if word.ent_type_ == "GPE" and word < doer]
    return [*(word for town in towns for word in town.subtree), *without(doer, asides)]


def parts(sentence: Doc) -> list[Span]:
    """Return the statements of a sentence, all of which must be true for it to be true."""
    verb = grammar.root(sentence)
    doer = grammar.subject(verb)
    # "No one smoked and drank" does not say that no one drank, nor "Orr said A and B" that B.
    if doer is None or denials(sentence) or children(verb, "ccomp") or children(doer, "nummod"):
        return [Span(0, len(sentence.text))]
    asides = [word for word in children(doer, "relcl") if grammar.is_set_off(word)]
    others = [word for word in verb.conjuncts if word.pos_ in ("VERB", "AUX")]
    if not all(map(_is_complete, [verb, *others])):
        others = []
    found = []
    for clause in sorted([verb, *asides, *others]):
        apart = [other for other in others if clause.is_ancestor(other)]
        apart += [doer] if asides and clause == verb else []
        words = without(clause, [*apart, *children(clause, "cc", "punct")])
        found.append(Span(words[0].idx, words[-1].idx + len(words[-1])))
    return found


def _is_complete(verb: Token) -> bool:
    """Whether the verb has words of its own after it, unlike "wrote" in "wrote and directed it"."""
    return any(word.dep_ not in ("cc", "conj", "punct") for word in verb.rights)
