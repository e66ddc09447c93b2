"""Questions about a parsed sentence, such as where it says "not". The labels are spaCy's."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from claimstream.text.names import MONTHS, WEEKDAYS
from claimstream.text.sentences import Span
from claimstream.text.words import WORD, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

BREAKS = (",", "—", "–", "--")


Parse = Callable[[Sequence[str]], list["Doc"]]
"""A function that returns one spaCy `Doc` for each sentence that it is given."""

_SHOUTING = re.compile(r"\b[A-Z]{2,}(?:[^A-Za-z]+[A-Z]+\b){2,}|\b[A-Z]{6,}\b")

_NEGATIVES = word_set("not no never none nobody nothing neither cannot")
_FOREIGN = word_set(
    "nicht kein keine keinen keinem keiner niemals nie pas jamais aucun aucune não nunca nenhum"
)


def on_one_line(sentence: str) -> str:
    return "".join(" " if letter.isspace() else letter for letter in sentence)


def without_shouting(sentence: str) -> str:
    """Put shouted words in lower case, since the parser would take them for names.

    The length is unchanged, so offsets into the sentence still hold.
    """
    calm = _SHOUTING.sub(lambda words: words[0].lower(), on_one_line(sentence))
    return sentence[:1] + calm[1:]


def root(sentence: Doc) -> Token:
    return next(word for word in sentence if word.head == word)


def children(word: Token, *roles: str) -> list[Token]:
    return [child for child in word.children if child.dep_ in roles]


def subject(verb: Token) -> Token | None:
    """Return the verb's subject, if it has one. In "there are 9 mills", it is "mills"."""
    roles = ["attr"] if children(verb, "expl") else ["nsubj", "nsubjpass"]
    return next(iter(children(verb, *roles)), None)


def is_finite(verb: Token) -> bool:
    return any(token.tag_ in ("VBD", "VBZ", "VBP", "MD") for token in [verb, *auxiliaries(verb)])


def auxiliaries(verb: Token) -> list[Token]:
    return children(verb, "aux", "auxpass")


def is_name(word: Token) -> bool:
    """Whether the word is part of a name.

    Its capital counts as well as its tag, since the parser has not met most names.
    """
    if word.text in MONTHS or word.text in WEEKDAYS or word.text == "I":
        return False
    if word.i == 0 and word.text.istitle():
        return word.pos_ == "PROPN" or word.ent_type_ in ("PERSON", "ORG", "GPE", "NORP")
    return bool(re.match(r"[a-z]?[A-ZÀ-Þ]", word.text))


def is_set_off(word: Token) -> bool:
    """Whether commas or dashes part the word's phrase from the rest of the sentence."""
    words = [token for token in word.subtree if not token.is_punct]
    if not words:
        return False
    before, after = word.doc[: words[0].i], word.doc[words[-1].i + 1 :]
    opens = not before or before[-1].text in BREAKS
    return opens and (all(token.is_punct for token in after) or after[0].text in BREAKS)


def span_of(word: Token) -> Span:
    """Return the span of the word's whole phrase, without the punctuation at its ends."""
    words = [token for token in word.subtree if not token.is_punct and not token.is_space] or [word]
    return Span(words[0].idx, words[-1].idx + len(words[-1]))


def denials(sentence: Doc) -> list[Token]:
    """Return the words that deny something. Those in "No. 1" and "not only" do not count."""
    return [word for word in sentence if _denies(word)]


def is_denied(word: Token) -> bool:
    """Whether a denial depends directly on this word: "did not sell", "no evidence"."""
    return any(_denies(child) for child in word.children)


def negatives(text: str) -> set[str]:
    """Return the words that may deny something, for comparing texts that are not parsed."""
    words = set(WORD.findall(text.lower().replace("’", "'")))
    return {word for word in words if word in _NEGATIVES | _FOREIGN or word.endswith("n't")}


def _denies(word: Token) -> bool:
    following = word.doc[word.i + 1 : word.i + 2].text
    if word.lower_ == "no":
        return following.isalpha()
    is_foreign = word.text in _FOREIGN and word.dep_ != "compound"
    return (word.dep_ == "neg" or word.lower_ in _NEGATIVES or is_foreign) and following != "only"
