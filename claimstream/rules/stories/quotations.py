"""Compares a quotation with a source's in code: its words, and who is said to have spoken them."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from claimstream.rules.stories.clauses import Clause
from claimstream.rules.stories.differences import Difference
from claimstream.rules.stories.pairing import Pairing, Source
from claimstream.text.details import name_key
from claimstream.text.names import same_name
from claimstream.text.negation import negatives
from claimstream.text.prose import Sentence, Speaker
from claimstream.text.sentences import Span
from claimstream.text.words import FUNCTION_WORDS, WORD, fold

LEAST_WORDS = 4
TELLING_WORDS = 6
"""A run of this many quoted words is too long for two reports to share by chance."""
NEARLY_ALL = 0.85
LOOK_BACK = 2
"""How many sentences before a quotation may say who is speaking."""


@dataclass(frozen=True)
class Echo:
    """A source's quotation of the same words as the clause."""

    places: list[int]
    is_whole: bool
    """Whether the source has nearly all the quoted words, and they are nearly all the clause."""


def echo(pairing: Pairing, source: Source) -> Echo | None:
    ours = _quoted(pairing.clause.sentence, pairing.clause.said)
    if len(ours) < LEAST_WORDS:
        return None
    places, shared, longest = [], set[int](), 0
    for place in dict.fromkeys([*pairing.nearest, *pairing.premise]):
        sentence = source.sentences[place]
        theirs = _quoted(sentence, Span(0, len(sentence.text)))
        runs = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        found = {run.a + step for run in runs if run.size > 2 for step in range(run.size)}
        if found - shared:
            places.append(place)
            shared |= found
            longest = max(longest, *(run.size for run in runs))
    if longest < min(TELLING_WORDS, len(ours)):
        return None
    # A word that the source lacks could be the very one that was misquoted.
    missing = " ".join(word for at, word in enumerate(ours) if at not in shared)
    slight = FUNCTION_WORDS.issuperset(missing.split()) and not negatives(missing)
    words = len(WORD.findall(pairing.clause.said.of(pairing.clause.sentence.text)))
    return Echo(places, slight and len(shared) >= NEARLY_ALL * words)


def misattribution(
    clause: Clause, place: int, source: Source, *, is_echo: bool
) -> Difference | None:
    """Whom the source credits with the words, if that is plainly not whom the article names."""
    ours, theirs = clause.sentence.speaker, _speaker_at(place, source)
    if not (ours and theirs and ours.words and ours.is_named and theirs.is_person):
        return None
    # A statement may be a joint one, or be put out by a spokesman.
    look_back = 0 if theirs.is_named else LOOK_BACK
    leading_up = source.sentences[max(0, place - look_back) : place + 1]
    if any(mentions(sentence, ours) for sentence in leading_up) or mentions(
        clause.sentence, theirs
    ):
        return None
    return Difference(place, ours.words, theirs.name, is_borne_out=is_echo)


def _speaker_at(place: int, source: Source) -> Speaker | None:
    """Return the sentence's speaker. If it only ends a quotation, look in the sentences before."""
    sentence = source.sentences[place]
    if sentence.speaker or not sentence.text.endswith(("”", '"')):
        return sentence.speaker
    before = source.sentences[max(0, place - LOOK_BACK) : place]
    return next((earlier.speaker for earlier in reversed(before) if earlier.speaker), None)


def has_the_speaker(clause: Clause, places: list[int], source: Source) -> bool:
    """Whether anyone whom the article names as speaking is somewhere near those sentences."""
    ours = clause.sentence.speaker
    if not (ours and ours.is_named):
        return True
    near = (source.sentences[max(0, place - LOOK_BACK) : place + 2] for place in places)
    return any(mentions(sentence, ours) for sentences in near for sentence in sentences)


def mentions(sentence: Sentence, speaker: Speaker) -> bool:
    """Whether the sentence names the speaker outside its quotations.

    Only the surname is compared, since the rest may have been filled in from another sentence.
    """
    names = [
        detail.key
        for detail in sentence.details
        if detail.kind == "name"
        and not any(quote.holds(detail.span) for quote in sentence.quotations)
    ]
    names += [name_key(sentence.speaker.name)] if sentence.speaker else []
    return any(same_name(name_key(speaker.name)[-1:], name) for name in names)


def _quoted(sentence: Sentence, within: Span) -> list[str]:
    parts = (
        sentence.text[max(quote.start, within.start) : min(quote.end, within.end)]
        for quote in sentence.quotations
    )
    return [fold(word) for part in parts for word in WORD.findall(part)]
