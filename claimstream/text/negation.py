"""Finds where a text says "not"."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claimstream.text.words import WORD, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_NEGATIVES = word_set("not no never none nobody nothing neither cannot")
_FOREIGN = word_set(
    "nicht kein keine keinen keinem keiner niemals nie pas jamais aucun aucune não nunca nenhum"
)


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
