"""Replaces pronouns, surnames and "the bridge" by the names that an article gave earlier."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from claimstream.text.clauses import main_clause, subject
from claimstream.text.grammar import Parse, children, is_name, text_of
from claimstream.text.names import TITLES, Name, names
from claimstream.text.words import WORD, word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

MOST_NAMESAKES = 10
MOST_PEOPLE = 500
LONGEST_DESCRIPTION = 10

_NOT_SURNAMES = word_set(
    """agency airlines airport america association authority bank bay board bridge center centre
    church city club co college commission committee company corp council county court cup
    department east force foundation group hall hospital house inc institute island journal lake
    league ltd media ministry motors museum nations network news office park party police post press
    prize river road school sea senate service square stadium state states station street times
    tower union united university valley war week york"""
)
_ORGANISATION = re.compile(
    r"[Tt]he (?:company|firm|carmaker|automaker|retailer|startup|airline|band|club)\b"
)
_ABBREVIATED = re.compile(r"((?:\w+ ){1,3}\w+)(?: \(|, or )([A-Z]{2,4})\b")
_PERSONAL = re.compile(
    r"(?:he|she|his|her|the \d\d-year-old(?= ha[ds]| was| is| \w+ed))\b", re.IGNORECASE
)
_IMPERSONAL = re.compile(r"(?:it|they|its|their)\b", re.IGNORECASE)
# "It is unclear whether", "It took years to": the pronoun stands for nothing.
_EMPTY_IT = re.compile(
    r"it(?:['’]s| is| was| took| takes| seems)\b.*\b(?:that|to|whether|if)\b", re.I
)


@dataclass
class Cast:
    """Who and what an article has named so far."""

    parse: Parse
    things: dict[str, set[str]] = field(default_factory=dict)
    """By their noun: "the merger of Acme and Orr" under "merger"."""
    full_names: dict[str, set[Name]] = field(default_factory=dict)
    """By their last word, in lower case."""
    abbreviations: dict[str, str] = field(default_factory=dict)
    places: set[str] = field(default_factory=set)
    people: set[Name] = field(default_factory=set)
    topic: str = ""
    """The subject of the previous sentence, if that was a name."""
    crowded: bool = False

    def meet(self, sentence: str) -> None:
        """Call with each sentence as it was written, before resolving it."""
        for short in _ABBREVIATED.finditer(sentence):
            spelled = WORD.findall(short[1])[-len(short[2]) :]
            if "".join(word[0] for word in spelled).upper() == short[2]:
                self.abbreviations[short[2]] = " ".join(spelled)
        parsed = self.parse(sentence)
        for one in parsed.ents:
            self.places |= {one.text} if one.label_ in ("GPE", "LOC") else set()
            own = _own_name(next(iter(names(one.text)), ()))
            if (
                one.label_ == "PERSON"
                and len(own) == 2
                and _may_be_person(own)
                and len(self.people) < MOST_PEOPLE
            ):
                self.people.add(own)
        for noun in parsed:
            if noun.pos_ == "NOUN" and (described := _description(noun)):
                self.things.setdefault(noun.lower_, set()).add(described)
        for name in names(sentence):
            known = self.full_names.setdefault(name[-1].lower(), set())
            known.update([name] if len(name) > 1 and len(known) < MOST_NAMESAKES else [])
            self.people |= {
                own
                for own in map(_own_name, known)
                if _may_be_person(own) and _acts_as_person(own, sentence)
            }

    def focus(self, about: str, sentence: str) -> None:
        """Call with each sentence's speaker or subject, once it has been resolved."""
        found = names(about)
        # In "Orr's dog" and "a friend of Orr", the name is not what the sentence is about.
        plain = found and about.endswith(found[-1][-1]) and not re.search(r" (?:of|in|at) ", about)
        self.topic = about if plain else ""
        # After "Orr accused Bell", "he" could be either.
        others = [name for name in names(sentence) if name not in found]
        self.crowded = any(
            _may_be_person(_own_name(name)) or any(name[-1] == one[-1] for one in self.people)
            for name in others
        )

    def is_person(self, text: str) -> bool:
        return any(_own_name(name) in self.people for name in names(text))

    def resolve(self, sentence: str) -> str:
        """Only where one reading is plain. Otherwise the pronoun stays."""
        clause = main_clause(sentence)
        opening = sentence[: len(sentence) - len(clause)]
        return self._with_full_names(opening + self._with_subject(clause))

    def in_full(self, claim: str) -> str:
        """With "the merger" spelled out, where the article has told of only one."""
        claim = self._with_full_names(claim)
        for noun in self.parse(claim):
            known = self.things.get(noun.lower_, set())
            bare = [one.lower_ for one in noun.children if not one.is_punct] == ["the"]
            if bare and len(known) == 1 and noun.dep_ in ("nsubj", "nsubjpass", "dobj", "pobj"):
                (described,) = known
                if not set(names(described)) & set(names(claim)):
                    return (
                        claim[: noun.left_edge.idx + 4] + described + claim[noun.idx + len(noun) :]
                    )
        return claim

    def is_ambiguous(self, claim: str) -> bool:
        """Whether it has a "Ford" who could be either of two."""
        return any(len(name) == 1 and len(self._bearers(name[0])) > 1 for name in names(claim))

    def _bearers(self, short: str) -> list[Name]:
        found = [one for one in self.people if short in (one[0], one[-1])]
        distinct = [one for one in found if one[1:] not in self.people]
        return [] if short in self.places else distinct

    def _with_subject(self, clause: str) -> str:
        person = self._person()
        if pronoun := _PERSONAL.match(clause):
            return _replace(clause, pronoun, "" if self.crowded else person)
        thing = "" if tuple(person.split()) in self.people else self.topic
        if (pronoun := _IMPERSONAL.match(clause)) and not _EMPTY_IT.match(clause):
            plural = thing.endswith("s") or " and " in thing
            return _replace(clause, pronoun, thing if plural == (clause[0] in "Tt") else "")
        if (company := _ORGANISATION.match(clause)) and len(names(thing)) == 1:
            return thing + clause[company.end() :]
        if noun := re.match(r"[Tt]he ([a-z]+)\b(?! of| in| at)", clause):
            known = list(self.full_names.get(noun[1], ()))
            if len(known) == 1 and subject(clause) == noun[0]:
                return f"{clause[:4]}{' '.join(known[0])}{clause[noun.end() :]}"
        return clause

    def _person(self) -> str:
        name = _own_name(names(self.topic)[-1]) if self.topic and " and " not in self.topic else ()
        if not _may_be_person(name) or re.search(rf"\b[Tt]he {name[0]}", self.topic):
            return ""
        return " ".join(name)

    def _with_full_names(self, sentence: str) -> str:
        used = names(sentence)
        for short in dict.fromkeys(name[0] for name in used if len(name) == 1):
            bearers = self._bearers(short)
            full = self.abbreviations.get(short) or (len(bearers) == 1 and " ".join(bearers[0]))
            alone = rf"(?<![Tt]he )(?<!\bin )(?:\b(?:Mr|Mrs|Ms|Dr)\.? )?\b{re.escape(short)}\b(?!-)"
            if full and not any(len(other) > 1 and short in other for other in used):
                sentence = re.sub(alone, full, sentence, count=1)
        return sentence


def _description(noun: "Token") -> str | None:
    """As "helicopter crash in Kenya", for "a helicopter crash in Kenya", which a name pins down."""
    article = children(noun, "det")
    if not article or article[0].lower_ not in ("a", "an", "the"):
        return None
    phrases = children(noun, "compound", "amod", "nmod", "prep")
    words = [noun, *(word for phrase in phrases for word in phrase.subtree)]
    whole = len(words) == max(words).i - min(words).i + 1 and min(words).i == article[0].i + 1
    pinned = any(is_name(word) and word.pos_ == "PROPN" for word in words)
    return text_of(words) if whole and pinned and len(words) <= LONGEST_DESCRIPTION else None


def _replace(clause: str, pronoun: re.Match[str], name: str) -> str:
    if not name:
        return clause
    possessive = pronoun[0].lower() in ("his", "her", "its", "their")
    rest = re.sub(r"^['’]s\b(?= \w+ed\b| been)", " has", clause[pronoun.end() :])
    return name + ("'s" if possessive else "") + rest


def _own_name(name: Name) -> Name:
    """Without titles, posts and initials."""
    titles = [place for place, word in enumerate(name[:-1]) if word.lower() in TITLES]
    return tuple(word for word in name[titles[-1] + 1 if titles else 0 :] if len(word) > 1)


def _may_be_person(name: Name) -> bool:
    plain = all(word.isalpha() and word.lower() not in _NOT_SURNAMES for word in name)
    plain = plain and not any(word.endswith("ing") and len(word) > 6 for word in name[:-1])
    return len(name) in (2, 3) and plain and not any(word.isupper() for word in name)


def _acts_as_person(name: Name, sentence: str) -> bool:
    first, last = re.escape(name[0]), re.escape(name[-1])
    return bool(
        re.search(
            rf"\b(?i:{'|'.join(TITLES)}|said)\.? (?:{first} )?{last}\b"
            rf"|^{last}(?:['’]s)? [a-z]"
            rf"|\b{last}(?:,? (?:said|told|who|\d\d,)|\b[^A-Z]*\b(?:he|she|his|her)\b)",
            sentence,
        )
    )
