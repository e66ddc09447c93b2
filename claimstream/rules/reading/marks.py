"""The marks on each word: a model's, as the audit amends them."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from claimstream.rules.calibration import READING, STANCES
from claimstream.rules.reading.audit import Audit, Stated
from claimstream.rules.reading.question import Question
from claimstream.schemas.readings import Marks
from claimstream.text.sentences import Span
from claimstream.text.words import content


class Word(NamedTuple):
    """One of the checked text's own words, with its marks."""

    text: str
    span: Span
    confirmed: float
    contradicted: float


def amended(words: list[Word], found: Audit, stated: Stated | None) -> list[Word]:
    """Overrule the marks on one detail.

    The model sees well whether the source speaks of a detail, but not whether two figures or two
    spellings are the same.
    """
    own = [word for word in words if found.span.overlaps(word.span)]
    if not own:
        return words
    addressed = fmean(word.confirmed + word.contradicted for word in own)
    suspicion = max(word.contradicted for word in own)
    outcome = stated.agreement if stated else None
    if stated and is_certain(found, stated):
        marks = (addressed, 0.0) if outcome == "agrees" else (0.0, max(addressed, stated.overlap))
    elif found.is_accounted_for or is_alias(found, own):
        return words
    else:
        marks = 0.0, 0.0 if outcome == "unclear" and not found.is_denied else suspicion
    return [Word(word.text, word.span, *marks) if word in own else word for word in words]


def is_certain(found: Audit, stated: Stated) -> bool:
    """Whether code can tell by itself that the two details agree, or that they differ."""
    if stated == found.misspelling or stated.is_speaker:
        return True
    is_decided = stated.agreement == "agrees" or (
        stated.agreement == "differs" and not found.is_matched
    )
    is_a_number = found.detail.kind in ("figure", "years", "tally")
    return is_a_number and is_decided and stated.overlap >= READING.same_slot


def is_alias(found: Audit, words: Sequence[Word]) -> bool:
    """Whether the model is sure of a name that code cannot find, as "Mt Cook" for "Mount Cook"."""
    is_a_thing = found.detail.kind == "name" and found.detail.sort != "person"
    return is_a_thing and all(word.confirmed >= STANCES.firm for word in words)


def spread(marks: Marks, question: Question) -> Marks:
    """Make word marks of a plain NLI model's answer. It blames the words that the source lacks."""
    ours, theirs = question.ours, question.theirs
    said, stated = content(ours.text), content(theirs.text)
    differing = [found for found in question.audits if found.stated and not found.is_matched]
    # A figure is blamed before a name, since the parser takes many a foreign word for a name.
    figures = [found for found in differing if found.detail.kind != "name"]
    unmatched = [found.span for found in figures or differing]

    def blame(word: str, span: Span) -> float:
        return 1 if any(map(span.overlaps, unmatched)) else 0.4 if content(word) - stated else 0.1

    blames = [blame(word.text, word.origin) for word in ours.words]
    return Marks(
        supports=marks.supports,
        refutes=marks.refutes,
        confirmed=[marks.supports] * len(blames),
        contradicted=[marks.refutes * share / max(blames) for share in blames],
        rivals=[0.2 * bool(content(word.text) - said) for word in theirs.words],
    )
