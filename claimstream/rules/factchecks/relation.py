"""Is a fact-checked claim the same as ours, its opposite, or merely related?"""

import re
from collections.abc import Sequence
from datetime import date

from claimstream.identity import normalise
from claimstream.rules.evidence.stance import Answers
from claimstream.rules.factchecks.ratings import meaning
from claimstream.rules.linear import Linear
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.source import Source
from claimstream.schemas.readings import Reading
from claimstream.schemas.verdicts import Label, Match, Relation
from claimstream.text.attribution import quotations
from claimstream.text.grammar import Parse
from claimstream.text.names import without_titles
from claimstream.text.parsed import Parsed, ParsedClaim, is_negation, same_figures
from claimstream.text.words import WORD, content, coverage, word_set

RATING_LASTS_DAYS = 365

_UP = content("rise increase grow high more up win gain raise large")
_DOWN = content("fall decrease shrink low less few down lose cut small")
_OF_THE_SPEAKER = word_set("we my our")
_OF_THE_OCCASION = word_set("I He She They This")

_LINK = re.compile(r"(?:https?://|pic\.twitter\.com/|www\.)\S+")
_TAG = re.compile(r"(?<!\w)[#@](\w+)")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|_")


def questions(claim: str, match: Match, parse: Parse) -> list[Question]:
    """Set our claim and a fact-checked one against each other, in both directions.

    The list is empty if code can already tell that the two differ or are identical.
    """
    claim, theirs = without_titles(claim), without_titles(match.claim)
    shared = min(coverage(claim, theirs), coverage(theirs, claim))
    if normalise(claim) == normalise(theirs) or shared < 0.35:
        return []
    both = Parsed(claim, parse), Parsed(theirs, parse)
    if not (same_figures(*both) and same_names(*both)):
        return []
    return [
        Question(read.sentences, source.sentences, Source(source.sentences))
        for read, source in (both, both[::-1])
    ]


def relate(
    claim: str,
    about: date | None,
    matches: Sequence[Match],
    answers: Answers,
    today: date,
    parse: Parse,
    model: Linear,
) -> list[Match]:
    """Return copies of the matches with `relation` set, those of the same claim first."""
    ours = _read(claim, parse)
    about = about or (today if ours.is_of_the_moment else None)
    related = [match.model_copy() for match in matches]
    for match in related:
        asked = questions(claim, match, parse)
        both = [Answer(one, answers[one.pair]).read(one.span, model) for one in asked]
        match.relation = _relation(ours, about, match, both, parse)
    return sorted(related, key=lambda match: (match.relation != "same", -match.score))


def negations(claim: str, matches: Sequence[Match], parse: Parse) -> list[str]:
    """Return the ids of the fact-checks that differ from the claim by a "not" alone."""
    return [
        match.fact_check_id
        for match in matches
        if match.relation == "opposite"
        and is_negation(_read(claim, parse), _read(match.claim, parse))
    ]


def implied_verdict(match: Match, negations: Sequence[str]) -> Label | None:
    """Return the verdict that the fact-check implies for our claim, or None if none follows."""
    if not match.trusted:
        return None
    if match.relation == "same":
        return None if match.verdict == "unverified" else match.verdict
    if match.relation != "opposite" or not meaning(match.rating).outright:
        return None
    if match.verdict == "supported":
        return "refuted"
    # That prices did not rise does not show that they fell.
    return "supported" if match.fact_check_id in negations else None


def same_roles(first: ParsedClaim, other: ParsedClaim) -> bool:
    return coverage(first.subject.of(first.text), other.subject.of(other.text)) >= 0.5


def same_names(first: Parsed, other: Parsed) -> bool:
    return all(
        there.mention(name.key) == "named"
        for here, there in ((first, other), (other, first))
        for name in here.names
    )


def _read(claim: str, parse: Parse) -> ParsedClaim:
    return ParsedClaim(without_titles(claim), parse)


def _relation(
    claim: ParsedClaim, about: date | None, match: Match, both: Sequence[Reading], parse: Parse
) -> Relation:
    if _depends_on_occasion(claim, about, match):
        return "related"
    if normalise(claim.text) == normalise(without_titles(match.claim)):
        return "same"
    if not both:
        return "related"
    theirs = _read(match.claim, parse)
    denials = len(claim.denials), len(theirs.denials)
    if (
        all(read.side == "supports" and not read.lacks for read in both)
        and denials[0] == denials[1]
    ):
        return "same"
    # Opposites differ by a "not" or by one word. Two claims that differ more may both be true.
    changed = claim.lemmas ^ theirs.lemmas
    is_denied = sorted(denials) == [0, 1] and len(changed) <= 1
    is_turned = denials == (0, 0) and len(changed) <= 2 and changed & _UP and changed & _DOWN
    contradict = all(read.side == "refutes" for read in both)
    if (is_denied or is_turned) and same_roles(claim, theirs) and contradict:
        return "opposite"
    return "related"


def _depends_on_occasion(claim: ParsedClaim, about: date | None, match: Match) -> bool:
    """Whether the same words could make another claim, from another speaker or in another year."""
    quoted = quotations(claim.text)
    words = [
        word[0]
        for word in WORD.finditer(claim.text)
        if not any(span.start <= word.start() < span.end for span in quoted)
    ]
    stems = [word.replace("’", "'").partition("'")[0] for word in words]
    if _OF_THE_OCCASION.intersection(stems[:1]) or _OF_THE_SPEAKER & {*map(str.lower, stems)}:
        return True
    if not (about and match.published_at and claim.goes_stale):
        return False
    return abs((about - match.published_at.date()).days) > RATING_LASTS_DAYS


def plain_words(text: str) -> str:
    """Remove links, and spell out tags: "#FloodRelief" becomes "Flood Relief"."""
    words = _TAG.sub(lambda tag: _JOINT.sub(" ", tag[1]), _LINK.sub(" ", text))
    return " ".join(words.split()) or text
