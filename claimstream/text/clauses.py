"""Finds a sentence's subject and verb, and splits a compound sentence into simple ones.

There is no parser here: a verb is known by a list or by its ending. Where that is unsure, a
sentence is left whole.
"""

import re

from claimstream.text.sentences import sentences
from claimstream.text.words import (
    AUXILIARIES,
    DETERMINERS,
    PREPOSITIONS,
    WORD,
    as_sentence,
    word_set,
)

PAST_TENSES = word_set(
    """ate beat became began bit blew bore bought broke brought built came caught chose cost cut
    dealt drank drew drove dug fell felt fled flew forbade fought found froze gave got grew heard
    held hid hit hung hurt kept knew laid lay led left lent let lost made meant met overtook paid
    put quit ran read rode rose said sang sank sat saw sent set shook shot shrank shut slept sold
    sought spent split spoke spread stole stood struck swam swept taught thought threw told took
    understood underwent went withdrew woke won wore wrote"""
)
# Only those whose -s form is seldom a plural noun.
_PRESENT = word_set(
    """adds affects allows appears argues becomes begins believes belongs brings carries causes
    comes connects consists contains continues contributes costs covers creates cures depends earns
    emits employs exceeds exists expects finds flows follows generates gets gives goes grows holds
    includes involves joins keeps kills knows leads lies lives loses makes means measures needs
    occurs offers operates owns pays plays prevents produces protects provides receives reduces
    remains represents requires rises runs says seems sells serves shows sits speaks spends stands
    stars suggests supplies takes teaches tells thinks uses wants weighs works writes"""
)
_PLURAL_PRESENT = frozenset(re.sub(r"ies$", "y", verb).removesuffix("s") for verb in _PRESENT)
_NOT_VERBS = word_set("hundred indeed speed need seed feed weed sacred naked infrared")
_BEFORE_A_NOUN = DETERMINERS - {"this", "that"} | PREPOSITIONS | word_set("be been being most")

_INTRODUCTION = re.compile(
    rf"(?:{'|'.join(sorted(PREPOSITIONS))}|according|although|when|while|however|last|born|once|if)"
    r"\b.*?,\s+(?!\d{4}\b)",
    re.IGNORECASE,
)
# Failing all else: an -s word between a singular noun and what looks like its object.
_UNLISTED = re.compile(r"(?<=[a-rt-z] )(?<!\bthe )[a-z]{3,}s(?= (?:at|in|on|to|the|an?|\d+)\b)")
_JOINT = re.compile(r";\s+(?:and |but )?|,?\s+(?:and|but|while|whereas)\s+")
_ASIDE = re.compile(r"([^,]+), (?:which|who) ([^,]+), (.+)")
_OPENS_CLAUSE = re.compile(
    r"\b(?:that|which|who|whose|whom|if|because|when|where|after|before|until|whether|not|never"
    r"|between|both|said|says)\b|[\"“”(:]"
)
# "No one smoked and drank" does not say that no one drank.
_COUNTED = re.compile(
    r"\d%|\b(?:no|none|nobody|few|only|some|most|many|half|percent|about|over|\d[\d,]* [a-z]+)\b",
    re.IGNORECASE,
)
_PRONOUN_SUBJECT = re.compile(r"(?:he|she|it|they)\b", re.IGNORECASE)


def first_verb(text: str) -> re.Match[str] | None:
    previous = ""
    for match in WORD.finditer(text):
        joined = "-" in (text[match.start() - 1 : match.start()], text[match.end() :][:1])
        naming = match[0] in ("named", "called") and text.lower().startswith(("a ", "an "))
        if not joined and not naming and _is_verb(match[0], previous):
            return match
        previous = match[0].lower()
    return _UNLISTED.search(text)


def _is_verb(word: str, previous: str) -> bool:
    if not word.islower() or word in _NOT_VERBS:
        return False
    if word in AUXILIARIES or word.endswith(("n't", "n’t")):
        return previous != "to" and previous not in DETERMINERS - {"this", "that", "these", "those"}
    if previous in _BEFORE_A_NOUN or previous.endswith(("'s", "’s")):
        return False
    if word in ("lives", "stars", "plays", "runs", "works") and re.fullmatch(r"\d\d?\d?", previous):
        return False
    if word in _PLURAL_PRESENT and previous.endswith("s") and not previous.endswith("ss"):
        return True
    return word in PAST_TENSES or word in _PRESENT or (word.endswith("ed") and len(word) > 3)


def main_clause(text: str) -> str:
    """The sentence without an opening such as "In 2011,"."""
    opening = _INTRODUCTION.match(text)
    return text[opening.end() :] if opening else text


def subject(text: str) -> str:
    """What comes before the verb, without any aside. Empty where no verb is found."""
    clause = main_clause(text)
    verb = first_verb(clause)
    before = clause[: verb.start()] if verb else ""
    # An aside ends with a comma. In "singer, actor and poet Ann Orr", the name comes last.
    aside = r",\s+(?=[a-z])|" if before.rstrip().endswith(",") else ""
    before = re.split(aside + r",?\s+(?:who|which|that)\s|\s+\(", before)[0]
    return re.sub(
        r"(?:\s+(?:also|then|later|now|still|never|only|\w{4,}ly))+\s*$", "", before
    ).strip(", ")


def parts(text: str) -> list[str]:
    """The simple statements that the text makes, each of which must be true for it to be."""
    found: list[str] = []
    for span in sentences(text):
        for part in _split(span.of(text)):
            if found and (about := subject(found[-1])) and _PRONOUN_SUBJECT.match(part):
                part = about + part[len(part.split()[0]) :]
            found.append(as_sentence(part))
    return found


def _split(sentence: str) -> list[str]:
    aside = _ASIDE.fullmatch(sentence)
    if aside and not first_verb(aside[1]) and all(map(_starts_with_verb, aside.groups()[1:])):
        return [f"{aside[1]} {aside[2]}", *_split(f"{aside[1]} {aside[3]}")]
    for joint in _JOINT.finditer(sentence):
        left, right = sentence[: joint.start()], sentence[joint.end() :]
        about = subject(left)
        if not about or _OPENS_CLAUSE.search(left) or not _is_complete(left):
            continue
        shared = _starts_with_verb(right) and not _COUNTED.search(about)
        if shared and _is_complete(right) and not _shares_auxiliary(left, right):
            return [left, *_split(f"{left[: left.index(about)]}{about} {right}")]
        punctuated = joint[0][0] in ",;" or _PRONOUN_SUBJECT.match(right)
        if punctuated and 0 < len(subject(right).split()) <= 6 and "," not in main_clause(left):
            return [left, *_split(right)]
    return [sentence]


def _starts_with_verb(text: str) -> bool:
    verb = first_verb(text)
    return verb is not None and verb.start() == 0


def _is_complete(clause: str) -> bool:
    """False for each half of "wrote and directed the film", or of "was written and directed"."""
    verb = first_verb(clause)
    rest = clause[verb.end() :].split() if verb else []
    return len(rest) > 1 and rest[-1] not in PREPOSITIONS


def _shares_auxiliary(left: str, right: str) -> bool:
    """As in "was built by Ames and opened by Bell"."""
    verb = first_verb(left)
    return verb is not None and verb[0] in AUXILIARIES and right.split()[0] not in AUXILIARIES
