"""Finds a parsed sentence's subject, and cuts it into statements and clauses."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from claimstream.text import grammar
from claimstream.text.grammar import children, denials
from claimstream.text.sentences import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

LONG_SENTENCE = 16
SHORTEST_CLAUSE = 5
LONG_CLAUSE = 10
"""These three lengths are in words. A mere phrase is cut off only after a long clause."""

_EDGE = " ,;:—–-"
# What follows one of these does not hold by itself, and neither does what comes before it.
_CONDITIONS = ("if", "unless", "whether", "except", "until", "than")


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


class _Cut(NamedTuple):
    start: int
    least_before: int = SHORTEST_CLAUSE


def segments(sentence: Doc, content: Span | None = None) -> list[Span]:
    """Return the spans of the clauses that cover the sentence, in order.

    `content` is the span of what the sentence reports someone to have said.
    """
    text = sentence.text
    cuts = [_Cut(0)]
    if len(text.split()) >= LONG_SENTENCE:
        found = [*_around(content, text), *_before_the_verb(sentence), *_after_a_verb(sentence)]
        for cut in sorted(found, key=lambda cut: cut.start):
            before, after = text[cuts[-1].start : cut.start].split(), text[cut.start :].split()
            if len(before) >= cut.least_before and len(after) >= SHORTEST_CLAUSE:
                cuts.append(cut)
    return [
        Span(cut.start, cut.start + len(text[cut.start : following.start].rstrip(_EDGE)))
        for cut, following in pairwise([*cuts, _Cut(len(text))])
    ]


def _around(content: Span | None, text: str) -> Iterator[_Cut]:
    """Yield cuts that part a long account of who spoke, and where, from what they said."""
    if content:
        opening = len(text[: content.start].rstrip('“"'))
        yield _Cut(opening, LONG_CLAUSE)
        rest = text[content.end :].lstrip(',.”" ')
        if len(rest.split()) >= LONG_CLAUSE:
            yield _Cut(len(text) - len(rest))


def _before_the_verb(sentence: Doc) -> Iterator[_Cut]:
    verb = grammar.root(sentence)
    doer = grammar.subject(verb)
    if doer is None or doer.i > verb.i:
        return
    first = doer.left_edge
    opening = {word.lower_ for word in sentence[: first.i]}
    if first.i and first.nbor(-1).text == "," and opening.isdisjoint(_CONDITIONS):
        yield _Cut(first.idx)
    predicate = min([verb, *(word for word in verb.lefts if word.i > doer.right_edge.i)])
    predicate = predicate.nbor() if predicate.is_punct else predicate
    if predicate.nbor(-1).text in grammar.BREAKS:
        yield _Cut(predicate.idx)


def _after_a_verb(sentence: Doc) -> Iterator[_Cut]:
    for word in sentence[1:]:
        before = word.nbor(-1).text
        if before == ";" or (before in (".", "?", "!") and word.is_title):
            yield _Cut(word.idx)
        first = next((token for token in word.subtree if not token.is_punct), word)
        if first.i <= word.head.i or first.lower_ in _CONDITIONS or not _runs_to_a_stop(word):
            continue
        link = first.nbor(-1)
        set_off = link.text in grammar.BREAKS
        is_verb = word.pos_ in ("VERB", "AUX")
        is_clause = word.dep_ == "advcl" and is_verb and first.lower_ != "to"
        is_phrase = word.dep_ in ("prep", "advcl") and (set_off or word.head.pos_ == "VERB")
        if word.dep_ == "conj" and is_verb and (set_off or link.lower_ in ("and", "but")):
            yield _Cut((first if set_off else link).idx)
        elif is_clause or (word.dep_ in ("relcl", "acl", "appos") and set_off):
            yield _Cut(first.idx)
        elif is_phrase or word.dep_ in ("relcl", "acl"):
            yield _Cut(first.idx, LONG_CLAUSE)


def _runs_to_a_stop(word: Token) -> bool:
    """Whether the word's phrase can be cut off, unlike an aside in the middle of a clause."""
    rest = [token for token in word.doc[word.right_edge.i + 1 :] if not token.is_punct]
    return not rest or word.dep_ in ("conj", "advcl", "prep") or rest[0].pos_ in ("CCONJ", "SCONJ")
