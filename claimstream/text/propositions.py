"""Takes a parsed sentence apart into the simple statements that it makes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from claimstream.text import grammar
from claimstream.text.grammar import children, helpers, is_name, is_set_off, subject, text_of
from claimstream.text.words import word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_CONNECTIVES = word_set(
    """however meanwhile also separately moreover indeed additionally instead overall though
    nevertheless nonetheless finally actually but and so yet"""
)
_ALONGSIDE = word_set("while although though whereas despite unlike amid")
_QUALIFIERS = word_set("if unless except excluding assuming provided until barring not")
# Beside any of these, every word narrows what is claimed: "the first woman to win since 1950".
_NARROW = word_set("no not n't n’t never only first last few none without every all record")
_SAYS = word_set("say announce report confirm tell write add note state reveal show find")


def reported(sentence: Doc) -> tuple[str, str] | None:
    """Who said what, for "X, the firm announced at the fair"."""
    verb = grammar.root(sentence)
    speaker, said = subject(verb), children(verb, "ccomp")
    if verb.lemma_ not in _SAYS or not speaker or not said or children(verb, "neg", "aux"):
        return None
    words = [word for word in said[0].subtree if word not in children(said[0], "mark")]
    return text_of(speaker.subtree), text_of(words)


def propositions(sentence: Doc) -> list[list[str]]:
    """For each statement, its wordings: the fullest first, then with less and less detail."""
    verb = grammar.root(sentence)
    # The parser could not place a word, or two sentences are run together.
    if any(word.dep_ == "dep" for word in sentence):
        return []
    if any(one.i < verb.i for one in children(verb, "ccomp", "csubj", "xcomp")):
        return []
    return [list(_wordings(*clause)) for clause in _clauses(verb, [])]


def _clauses(verb: Token, inherited: list[Token]) -> Iterator[tuple[Token, list[Token]]]:
    """Each verb that makes a statement, with the phrases that belong to it."""
    own = subject(verb)
    if not (grammar.is_finite(verb) or inherited) or not (own or inherited):
        return
    apart = [one for one in children(verb, "conj") if _is_separable(one, verb)]
    links = children(verb, "cc") if apart else []
    phrases = [one for one in verb.children if one not in apart + links and not _is_aside(one)]
    if not own:
        phrases += [one for one in inherited if not (one.pos_ == "AUX" and helpers(verb))]
    yield verb, phrases
    shared = [one for one in phrases if one.i < verb.i and one.dep_ != "advmod"]
    for other in apart:
        # In "has won and lost", but not in "has won and is leaving", the helper serves both.
        serves = other.tag_ == verb.tag_ or (other.tag_, verb.tag_) == ("VBD", "VBN")
        yield from _clauses(other, [one for one in shared if serves or one.pos_ != "AUX"])


def _is_separable(second: Token, first: Token) -> bool:
    if second.pos_ not in ("VERB", "AUX") or any(
        one.lower_ in ("or", "nor") for one in first.rights
    ):
        return False
    if subject(second):
        return True
    # In another tense, it more likely continues some inner clause.
    if not _tenses(second) & _tenses(first):
        return False
    # "Wrote and directed the film" shares an object. "Few smoked and drank" counts both at once.
    complete = any(one.dep_ in ("dobj", "prep", "attr", "agent") for one in first.rights)
    doer = subject(first)
    counted = doer and any(one.like_num or one.lower_ in _NARROW for one in doer.subtree)
    # With a clause inside the subject, the parser may have taken that one's verb for the main one.
    nested = doer and children(doer, "acl", "relcl") and not is_name(doer)
    return complete and not counted and not nested and not children(first, "neg")


def _tenses(verb: Token) -> set[str]:
    alike = {"VBN": "VBD", "VBP": "VBZ"}
    return {alike.get(one.tag_, one.tag_) for one in [verb, *helpers(verb)]}


def _is_aside(word: Token) -> bool:
    """Whether the phrase can go without any change to what the rest says."""
    opening = next((one.lower_ for one in word.subtree if not one.is_punct), "")
    if word.dep_ in ("advmod", "cc", "intj") and word.lower_ in _CONNECTIVES:
        return word.head.pos_ in ("VERB", "AUX") and (word.dep_ != "cc" or word.i < word.head.i)
    if not is_set_off(word) or opening in _QUALIFIERS:
        return False
    if word.dep_ == "appos":
        return is_name(word.head) and word.ent_type_ not in ("GPE", "DATE")
    if word.dep_ == "advcl":
        return opening in _ALONGSIDE | {"as", "with"} or not children(word, "mark", "advmod")
    if word.dep_ == "prep":
        return opening in _ALONGSIDE | {"including", "with"}
    return word.dep_ in ("relcl", "acl", "parataxis")


def _wordings(verb: Token, phrases: list[Token]) -> Iterator[str]:
    words = [verb, *(word for phrase in phrases for word in _without_asides(phrase))]
    yield _tidy(words)
    if any(one.lower_ in _NARROW | _QUALIFIERS or one.tag_ in ("JJS", "RBS") for one in words):
        return
    for detail in reversed([word for word in sorted(words) if _is_detail(word)]):
        words = [word for word in words if word != detail and not detail.is_ancestor(word)]
        yield _tidy(words)


def _is_detail(word: Token) -> bool:
    """Why, or after what: the statement holds without it."""
    opening = word.left_edge.lower_
    if word.dep_ == "advcl":
        # Close to its verb, "to" may complete it: "voted to leave".
        purpose = opening == "to" and word.i - word.head.i > 6
        return purpose or opening in ("after", "before", "as", "while", "because", "when")
    return word.dep_ == "prep" and opening in ("after", "following", "amid", "ahead", "despite")


def _without_asides(word: Token) -> Iterator[Token]:
    yield word
    for child in word.children:
        if not _is_aside(child):
            yield from _without_asides(child)


def _tidy(words: list[Token]) -> str:
    """Without the commas that only set off something which has gone."""
    kept = {word.i for word in words}
    stranded = [
        word
        for word in words
        if word.text in grammar.BREAKS and not {word.i - 1, word.i + 1} <= kept
    ]
    return text_of(word for word in words if word not in stranded)
