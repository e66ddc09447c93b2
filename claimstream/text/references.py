"""Replaces pronouns, surnames and "the bridge" by the names that an article gave earlier."""

import re
from dataclasses import dataclass, field

from claimstream.text.clauses import main_clause, subject
from claimstream.text.names import TITLES, Name, names
from claimstream.text.words import word_set

MOST_NAMESAKES = 10

_NOT_SURNAMES = word_set(
    """agency airlines airport america association authority bank bay board bridge center centre
    church city club co college commission committee company corp council county court cup
    department east force foundation group hall hospital house inc institute island journal lake
    league ltd media ministry motors museum nations network news office park party police post press
    prize river road school sea senate service square stadium state states station street times
    tower union united university valley war week york"""
)
_ORGANISATION = re.compile(r"[Tt]he (?:company|firm|carmaker|automaker|retailer|startup)\b")
_PERSONAL = re.compile(r"(?:he|she|his|her)\b", re.IGNORECASE)
_IMPERSONAL = re.compile(r"(?:it|they|its|their)\b", re.IGNORECASE)
# "It is unclear whether", "It took years to": the pronoun stands for nothing.
_EMPTY_IT = re.compile(
    r"it(?:['’]s| is| was| took| takes| seems)\b.*\b(?:that|to|whether|if)\b", re.I
)


@dataclass
class Cast:
    """Who and what an article has named so far."""

    full_names: dict[str, set[Name]] = field(default_factory=dict)
    """By their last word, in lower case."""
    people: set[Name] = field(default_factory=set)
    topic: str = ""
    """The subject of the previous sentence, if that was a name."""
    crowded: bool = False

    def meet(self, sentence: str) -> None:
        """Call with each sentence as it was written, before resolving it."""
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
        return self._in_full(opening + self._with_subject(clause))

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

    def _in_full(self, sentence: str) -> str:
        used = names(sentence)
        for surname in dict.fromkeys(name[0] for name in used if len(name) == 1):
            bearers = [person for person in self.people if person[-1] == surname]
            alone = rf"(?<![Tt]he )(?<!\bin )(?:\b(?:Mr|Mrs|Ms|Dr)\.? )?\b{re.escape(surname)}\b"
            bearers = [one for one in bearers if not any(one[1:] == other for other in bearers)]
            if len(bearers) == 1 and not any(len(other) > 1 and surname in other for other in used):
                sentence = re.sub(alone, " ".join(bearers[0]), sentence, count=1)
        return sentence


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
