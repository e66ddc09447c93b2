"""Says who "she" is and what "the bridge" is, from what a text has named before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from claimstream.text import grammar
from claimstream.text.grammar import children, is_name
from claimstream.text.names import TITLES
from claimstream.text.sentences import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

MOST_NAMESAKES = 10

_GENDERS = {
    **dict.fromkeys(["he", "his", "him", "mr", "sir"], "male"),
    **dict.fromkeys(["she", "her", "mrs", "ms", "dame"], "female"),
}
_SUFFIXES = ("Jr.", "Jr", "Sr.", "II", "III")


class Reference(NamedTuple):
    """Words of a sentence that lean on the rest of the text."""

    span: Span
    meaning: str
    reading: str
    """What stands in their place when a model reads the sentence alone: "Ann Orr's" for "her"."""


def resolved(text: str, references: Iterable[Reference], within: Span | None = None) -> str:
    """Return the text, or a part of it, with each reference replaced by its reading."""
    start, end = within or Span(0, len(text))
    pieces = []
    for reference in sorted(references):
        if Span(start, end).holds(reference.span):
            pieces += [text[start : reference.span.start], reference.reading]
            start = reference.span.end
    return " ".join("".join([*pieces, text[start:end]]).split())


@dataclass
class KnownNames:
    """Who and what a text has named so far. Sentences must be given to it in order."""

    people: dict[str, set[str]] = field(default_factory=dict)
    """Full names, by surname."""
    things: dict[str, set[str]] = field(default_factory=dict)
    """Names by their last word, in lower case: "Skerrin Bridge" under "bridge"."""
    titled: set[str] = field(default_factory=set)
    """Surnames that came with only a title at first: "President Obama" is not the Michelle Obama
    who is named later."""
    genders: dict[str, str] = field(default_factory=dict)
    protagonist: str | None = None
    """The person who spoke or acted in the last sentence."""
    last_speaker: str | None = None
    """The latest protagonist, from however far back, until someone else is named."""
    bystanders: set[str] = field(default_factory=set)
    """The other people in the last sentence."""
    topic: str | None = None
    """The last sentence's subject, if that was the name of a thing."""

    def meet(self, sentence: Doc) -> None:
        introduced = set(self.people)
        for entity in sentence.ents:
            words = _own_words(list(entity))
            if len(words) < 2:
                continue
            is_person = entity.label_ == "PERSON"
            last = words[-1].text if is_person else words[-1].lower_
            known = (self.people if is_person else self.things).setdefault(last, set())
            if len(known) < MOST_NAMESAKES:
                known.add(_written(words))
                known.update(_spouse(words) if is_person else [])
        for word in sentence[1:]:
            title = word.nbor(-1).lower_.rstrip(".")
            # "Justice" is no title in "the Justice Department".
            has_title = title in TITLES and word.nbor(-1).ent_type_ != "ORG"
            if has_title and word.pos_ == "PROPN" and word.dep_ != "compound":
                if word.text not in introduced and word.text not in sentence[: word.i].text:
                    self.titled.add(word.text)
                self.people.setdefault(word.text, set())
            if title in _GENDERS and title in TITLES and (person := self.person(word)):
                self.genders.setdefault(person, _GENDERS[title])

    def person(self, word: Token) -> str | None:
        """Return the fullest known name of the person whose name ends with this word, or None."""
        if word.i and word.text in _SUFFIXES:
            person = self.person(word.nbor(-1))
            return person and f"{person} {word.text}"
        if not is_name(word) or (word.text not in self.people and word.ent_type_ != "PERSON"):
            return None
        bearers = self.people.get(word.text, set())
        before = word.doc.text[: word.idx + len(word)]
        if in_full := [name for name in bearers if before.endswith(name)]:
            return max(in_full, key=len)
        # "Joseph R. Biden" and "Joseph Biden" are one, and "Ann Orr" and "Tom Orr" are not.
        only_one = len({name.split()[0] for name in bearers}) == 1 and word.text not in self.titled
        # "Mrs. Orr" is not the Tom Orr who has been named.
        title = _GENDERS.get(word.nbor(-1).lower_.rstrip(".")) if word.i else None
        name = min(bearers, key=len) if only_one else word.text
        return name if title in (None, self.genders.get(name, title)) else word.text

    def references(self, sentence: Doc, quoted: list[Span], voice: Token | None) -> list[Reference]:
        """Return the references that have one plain meaning. `voice` is the subject of a "said"."""
        words = [
            word
            for word in sentence
            if not any(span.start <= word.idx < span.end for span in quoted)
        ]
        found = [*self._pronoun(words, voice), *self._surnames(words), *self._thing(words)]
        return sorted(found)

    def focus(self, sentence: Doc, references: list[Reference], speaker: str | None) -> None:
        """Note what the sentence was about, for the pronouns of the next."""
        doer = grammar.subject(grammar.root(sentence))
        meant = {reference.span.start: reference.meaning for reference in references}
        person = speaker
        if doer is not None and not person:
            pronoun = doer.lower_ in _GENDERS
            person = meant.get(doer.idx) if pronoun else self.person(doer)
        named = {self.person(word) for word in sentence if word.dep_ != "compound"}
        self.protagonist = person
        self.last_speaker = person or (
            None if named - {None, self.last_speaker} else self.last_speaker
        )
        self.bystanders = {name for name in named if name and name != person}
        self.topic = None
        if doer is not None and not person and is_name(doer):
            self.topic = _written([*children(doer, "det", "compound", "nmod"), doer])

    def _pronoun(self, words: list[Token], voice: Token | None) -> Iterator[Reference]:
        """Resolve the first "he" or "she", unless the sentence has named someone it could mean."""
        for word in words:
            if word.lower_ in _GENDERS and word.pos_ == "PRON":
                if person := self._antecedent(_GENDERS[word.lower_], speaks=word == voice):
                    yield _in_place_of(word, person)
                return
            could_be_meant = word.dep_ in ("nsubj", "nsubjpass") or self.person(word)
            if could_be_meant and word.pos_ != "PRON":
                return

    def _antecedent(self, gender: str, *, speaks: bool) -> str | None:
        person = self.last_speaker if speaks else self.protagonist
        if not person or self.genders.get(person, gender) != gender:
            return None
        # After "Orr accused Bell", "he was jailed" could be either, but "he said" is Orr.
        rivals = [name for name in self.bystanders if self.genders.get(name, gender) == gender]
        if rivals and not speaks:
            return None
        self.genders[person] = gender
        return person

    def _surnames(self, words: list[Token]) -> Iterator[Reference]:
        seen = set()
        for word in words:
            person = self.person(word) if word.dep_ != "compound" else None
            if not person or person in seen or word.text in _SUFFIXES:
                continue
            seen.add(person)
            before = children(word, "compound")
            titles = [token for token in before if token.lower_.rstrip(".") in _GENDERS]
            if person != word.text and before == titles and person not in word.doc.text:
                start = titles[0].idx if titles else word.idx
                yield Reference(Span(start, word.idx + len(word)), person, person)

    def _thing(self, words: list[Token]) -> Iterator[Reference]:
        for word in words:
            if word.dep_ not in ("nsubj", "nsubjpass"):
                continue
            # In "it is unclear whether" and "it took years to", the pronoun stands for nothing.
            if word.text == "It" and self.topic and not children(word.head, "ccomp", "xcomp"):
                yield _in_place_of(word, self.topic)
            known = self.things.get(word.text, set())
            if len(known) == 1 and [child.lower_ for child in word.children] == ["the"]:
                (name,) = known
                span = Span(word.left_edge.idx, word.idx + len(word))
                yield Reference(span, f"the {name}", f"{word.left_edge.text} {name}")
            return


def _in_place_of(pronoun: Token, name: str) -> Reference:
    reading = f"{name}'s" if pronoun.dep_ == "poss" else name
    return Reference(Span(pronoun.idx, pronoun.idx + len(pronoun)), name, reading)


def _spouse(name: list[Token]) -> list[str]:
    """Return the other name in a couple: "Tom Orr", for the Ann Orr of "Tom and Ann Orr"."""
    before = name[0].doc[max(0, name[0].i - 3) : name[0].i]
    if len(before) < 2 or before[-1].text != "and" or not is_name(before[-2]):
        return []
    return [] if before[-2].n_lefts else [f"{before[-2].text} {name[-1].text}"]


def _own_words(name: list[Token]) -> list[Token]:
    """Strip a name of a title or an article before it, and of a suffix or an "'s" after it."""
    titles = [place for place, word in enumerate(name) if word.lower_.rstrip(".") in TITLES]
    words = name[titles[-1] + 1 :] if titles else name
    while words and (not words[-1].text[0].isupper() or words[-1].text in _SUFFIXES):
        words = words[:-1]
    return words[1:] if words and words[0].lower_ == "the" else words


def _written(words: list[Token]) -> str:
    return words[0].doc[words[0].i : words[-1].i + 1].text
