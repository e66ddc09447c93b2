"""Is a fact-checked claim the same as ours, its opposite, or merely related?"""

import re
from collections.abc import Sequence
from datetime import date

from claimstream.identity import normalise
from claimstream.rules.evidence.alignment import same_figures
from claimstream.rules.evidence.stance import Answers
from claimstream.rules.factchecks.ratings import meaning
from claimstream.schemas.dossiers import Pair
from claimstream.schemas.verdicts import Label, Match, Relation
from claimstream.text.clauses import subject
from claimstream.text.names import mention, proper_names, without_titles
from claimstream.text.negation import differences, is_negated, is_negation
from claimstream.text.periods import periods
from claimstream.text.tense import goes_stale, is_of_the_moment
from claimstream.text.words import content, coverage

FIRM = 0.8
SAME_NEWS_DAYS = 365

_UP = content("rose rise risen increased grew grow higher more up won win gained raised largest")
_DOWN = content("fell fall fallen decreased shrank lower less fewer down lost lose cut smallest")
_OF_THE_SPEAKER = re.compile(r"^(?:I|He|She|They|This)\b|\b(?:[Ww]e|[Mm]y|[Oo]ur)\b")


def questions(claim: str, match: Match) -> list[Pair]:
    """None where code can already tell that the two differ, or that they are word for word."""
    claim, theirs = without_titles(claim), without_titles(match.claim)
    comparable = (
        normalise(claim) != normalise(theirs)
        and min(coverage(claim, theirs), coverage(theirs, claim)) >= 0.35
        and same_figures(claim, theirs)
        and same_names(claim, theirs)
    )
    return [Pair(claim, theirs), Pair(theirs, claim)] if comparable else []


def relate(
    claim: str, about: date | None, matches: Sequence[Match], answers: Answers, today: date
) -> list[Match]:
    about = about or (today if is_of_the_moment(claim) else None)
    related = [
        one.model_copy(update={"relation": _relation(claim, about, one, answers)})
        for one in matches
    ]
    return sorted(related, key=lambda one: (one.relation != "same", -one.score))


def implied(claim: str, match: Match) -> Label | None:
    """What the fact-check says about our claim, where that follows."""
    if match.relation == "same":
        return None if match.verdict == "unverified" else match.verdict
    if match.relation != "opposite" or not meaning(match.rating).outright:
        return None
    if match.verdict == "supported":
        return "refuted"
    # That prices did not rise does not show that they fell.
    return "supported" if is_negation(*map(without_titles, (claim, match.claim))) else None


def _relation(claim: str, about: date | None, match: Match, answers: Answers) -> Relation:
    if _depends_on_occasion(claim, about, match):
        return "related"
    if normalise(without_titles(claim)) == normalise(without_titles(match.claim)):
        return "same"
    both = [answers[pair] for pair in questions(claim, match)]
    if not both:
        return "related"
    if all(one.supports >= FIRM for one in both) and is_negated(claim) == is_negated(match.claim):
        return "same"
    # A "not", or one word for another. Two claims that differ more may both be true.
    changed = differences(without_titles(claim), without_titles(match.claim))
    if is_negated(claim) != is_negated(match.claim):
        reversed_ = len(changed) <= 1
    else:
        reversed_ = len(changed) <= 2 and _are_antonyms(changed) and not is_negated(claim)
    if reversed_ and same_roles(claim, match.claim) and all(o.refutes >= FIRM for o in both):
        return "opposite"
    return "related"


def _are_antonyms(changed: set[str]) -> bool:
    return bool(changed & _UP and changed & _DOWN)


def same_roles(one: str, other: str) -> bool:
    return coverage(subject(without_titles(one)), subject(without_titles(other))) >= 0.5


def same_names(one: str, other: str) -> bool:
    return all(
        mention(name, there) == "named"
        for here, there in ((one, other), (other, one))
        for name in proper_names(here)
    )


def _depends_on_occasion(claim: str, about: date | None, match: Match) -> bool:
    """The same words from another speaker, or in another year, make another claim."""
    if _OF_THE_SPEAKER.search(re.sub(r"[\"“][^\"“”]+[\"”]", "", claim)):
        return True
    if periods(claim) or match.published_at is None:
        return False
    if not (about and goes_stale(claim)):
        return False
    return abs((about - match.published_at.date()).days) > SAME_NEWS_DAYS
