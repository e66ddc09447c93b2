"""Finds the names in a parsed sentence, and tells whether another text uses one of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from claimstream.text.countries import with_countries_as_one_word
from claimstream.text.grammar import is_name
from claimstream.text.names import TITLES, Key, same_name, same_word
from claimstream.text.sentences import Span
from claimstream.text.words import FUNCTION_WORDS, WORD, fold, stem

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Mention = Literal["named", "namesake", "absent"]

_SORTS = {"PERSON": "person", "GPE": "place", "LOC": "place", "NORP": "group", "LANGUAGE": "group"}


@dataclass(frozen=True)
class Name:
    span: Span
    key: Key
    sort: str
    """One of "person", "place", "group" (as in "Kenyan" and "Democrats") and "body"."""
    is_setting: bool = False
    """The name says where something happens: "in Ohio"."""


def proper_names(sentence: Doc) -> list[Name]:
    found = []
    for run in _runs(sentence):
        # The parser knows "Fla." for "Florida", and "Mt." for "Mount".
        written = (word.norm_ if word.text.endswith(".") else word.text for word in run)
        words = WORD.findall(fold(" ".join(written)).replace(".", ""))
        key = tuple(word for word in words if len(word) > 1 or word.isdigit())
        last = run[-1]
        span = Span(run[0].idx, last.idx + len(last))
        # The parser takes a new name such as "Stavely" for an adverb, and so for no object.
        is_setting = last.dep_ in ("pobj", "pcomp") and last.head.lower_ in ("in", "at", "across")
        if key:
            found.append(Name(span, key, _SORTS.get(last.ent_type_, "body"), is_setting))
    return found


def mention(name: Key, text: str, names: Sequence[Key]) -> Mention:
    """Say whether the text, whose own names are `names`, uses this name.

    A namesake shares only a part of the name: Jane Orr for John Orr.
    """
    if is_spelled_in(name, text):
        return "named"
    alike = [other for other in names if same_name(name, other)]
    rivals = [other for other in names if other not in alike and _share_a_word(name, other)]
    # A bare "Orr" means whichever Orr the text has named in full.
    if any(
        len(other) >= len(name) or not any(same_name(other, rival) for rival in rivals)
        for other in alike
    ):
        return "named"
    return "namesake" if rivals else "absent"


def is_spelled_in(name: Key, text: str) -> bool:
    """Whether the name's words occur in the text in any case, though "us" does not spell "US"."""
    words = [word for word in WORD.findall(text) if word not in FUNCTION_WORDS]
    return f" {' '.join(map(stem, name))} " in f" {' '.join(map(stem, words))} "


def _share_a_word(name: Key, other: Key) -> bool:
    ours, theirs = map(with_countries_as_one_word, (name, other))
    return any(same_word(word, rival) for word in ours for rival in theirs)


def _runs(sentence: Doc) -> Iterator[list[Token]]:
    """Yield the words of each name.

    A title parts two names, as does the end of a place or a group: "Kenyan President Ruto".
    """
    run: list[Token] = []
    for word in sentence:
        previous = run[-1] if run else None
        if word.text == "-" and not word.whitespace_:
            continue
        is_numbered = previous is not None and _is_number_in_name(word, previous)
        is_part = is_numbered or _is_part_of_a_name(word)
        opens = word.ent_iob_ == "B" and previous is not None and previous.ent_type_ in _SORTS
        if run and (not is_part or opens):
            yield run
            run = []
        if is_part:
            run.append(word)
    if run:
        yield run


def _is_part_of_a_name(word: Token) -> bool:
    is_ordinary = word.lower_ in FUNCTION_WORDS and not word.text.isupper()
    is_title = word.lower_.rstrip(".") in TITLES and word.ent_type_ != "ORG"
    return is_name(word) and not is_ordinary and not is_title and word.ent_type_ != "DATE"


def _is_number_in_name(word: Token, name: Token) -> bool:
    """Whether the word is a number in the name, as in "Apollo 11" but not "gave Orr 11 days"."""
    is_score = word.doc.text[word.idx + len(word) :].startswith(("-", "–"))
    is_short = word.is_digit and len(word) <= 3
    return is_short and word.head.i <= name.i and word.dep_ != "dobj" and not is_score
