"""Is a passage about the same thing, place and time as the claim?

NLI models were taught that two texts describe one scene, so they call a fact about anything else
a contradiction.

Only names carry over, and only in part: the Ardent Dam is der Ardent-Staudamm.
"""

from datetime import date, datetime
from itertools import pairwise

from claimstream.text import grammar
from claimstream.text.clauses import subject_words, written
from claimstream.text.dates import leading_up_to
from claimstream.text.details import Name
from claimstream.text.grammar import children, is_name
from claimstream.text.names import Key, capitalised
from claimstream.text.numbers.figures import overlap
from claimstream.text.parsed import Parsed, ParsedClaim
from claimstream.text.sentences import Span
from claimstream.text.words import content, coverage, fold, stem, word_set

ANOTHER_SUBJECT = "is about something else"
NAMESAKE = "is about a namesake"
ANOTHER_PLACE = "is about another place"
ANOTHER_TIME = "is about another time"

FRESH_DAYS = 2 * 365
"""An undated figure is taken to be about this long before it was published or claimed."""

OPENING_WORDS = 8

_ARTICLES = word_set("der die das ein eine le la les l un une o a os as um uma im am em en")


def mismatch(
    claim: ParsedClaim, about: date | None, passage: Parsed, published: datetime | None
) -> str | None:
    """Why the passage can neither support nor refute the claim, or None if it may."""
    if _is_measurement(claim) and _elsewhere(claim, passage):
        return ANOTHER_PLACE
    if _is_namesake(claim, passage):
        return NAMESAKE
    if _another_time(claim, about, passage, published):
        return ANOTHER_TIME
    return None


def shares_subject(claim: ParsedClaim, passage: Parsed) -> bool:
    """Whether the passage is about the claim's subject.

    Only a refutation needs this: support that words the subject otherwise is still support.
    """
    if claim.verb is None or claim.subject.start == claim.subject.end:
        return coverage(claim.text, passage.text) >= 0.4
    # Only one can hold a post, so that Bell is the mayor of Gullhaven bears on whether Orr is.
    posts = [written(role.subtree) for role in children(claim.verb, "attr")]
    if any(post.startswith("the ") and coverage(post, passage.text) == 1 for post in posts):
        return True
    reported_subjects = [written(subject_words(verb)) for verb in children(claim.verb, "ccomp")]
    return _is_about(claim, passage) or any(
        content(subject) and coverage(subject, passage.text) >= 0.5 for subject in reported_subjects
    )


def covers_names(claim: ParsedClaim, passage: Parsed) -> bool:
    """Whether the passage has every name in the claim.

    A negative claim needs this, since the NLI model takes silence on something for its denial.
    """
    return all(passage.mention(name.key) == "named" for name in claim.names)


def _is_about(claim: ParsedClaim, passage: Parsed) -> bool:
    if named := [name for name in claim.names_in(claim.subject) if name.sort != "group"]:
        found = [passage.mention(name.key) == "named" for name in named]
        if _is_only_its_place(claim, passage):
            return False
        # The figure is what such a claim asserts, so all else in its subject is what it is about.
        return all(found) if _is_measurement(claim) and len(found) <= 2 else any(found)
    wanted = {word for word in content(claim.subject.of(claim.text)) if not word.isdigit()}
    shared = wanted & content(passage.text)
    return not wanted or len(shared) >= len(wanted) / 3


def _is_only_its_place(claim: ParsedClaim, passage: Parsed) -> bool:
    """Whether the passage shares only the name that qualifies the claim's subject.

    A report on Pellow's harbour is not about "the Pellow council", nor about what that did.
    """
    doer = None if claim.verb is None else grammar.subject(claim.verb)
    if doer is None or not doer.is_lower or not any(map(is_name, children(doer, "compound"))):
        return False
    return passage.lemmas.isdisjoint(stem(word.lemma_) for word in (doer, doer.head))


def _is_namesake(claim: ParsedClaim, passage: Parsed) -> bool:
    subjects = [name for name in claim.names_in(claim.subject) if name.sort != "group"]
    mentions = {passage.mention(name.key) for name in subjects}
    if "namesake" in mentions and "named" not in mentions:
        return True
    # Springfield, Ohio is not Springfield, Illinois.
    theirs = {town.key for town, _ in _qualified(passage.names, passage.text)}
    return any(
        town.key in theirs and passage.mention(region.key) != "named"
        for town, region in _qualified(subjects, claim.text)
    )


def _qualified(names: list[Name], text: str) -> list[tuple[Name, Name]]:
    return [
        (first, second)
        for first, second in pairwise(names)
        if text[first.span.end : second.span.start] in (", ", " in ", " (")
        and second.sort != "person"
    ]


def _is_measurement(claim: ParsedClaim) -> bool:
    """Whether the claim states an amount or a change.

    Its place and time then say which figure is meant, and are not themselves in question.
    """
    return bool(claim.amounts) or claim.is_change


def _elsewhere(claim: ParsedClaim, passage: Parsed) -> bool:
    def has_own_place(text: Parsed, other: Parsed) -> bool:
        return any(name.is_setting and other.mention(name.key) != "named" for name in text.names)

    return has_own_place(claim, passage) and has_own_place(passage, claim)


def _another_time(
    claim: ParsedClaim, about: date | None, passage: Parsed, published: datetime | None
) -> bool:
    # In a claim about speech, a date may only say when the words were spoken.
    if claim.is_about_speech:
        return False
    claimed, stated = claim.periods, passage.periods
    # Who is mayor this year says nothing on who was when the claim was made.
    if about and published and claim.goes_stale and not stated:
        return abs((published.date() - about).days) > FRESH_DAYS
    if not (_is_measurement(claim) or _sets_the_scene(claim)):
        return False
    # A height does not go out of date, and last year's count may be the latest that there is.
    is_physical = any(amount.is_physical for amount in claim.amounts)
    if about and not claimed and not is_physical and (claim.is_change or not stated):
        claimed = [leading_up_to(about, FRESH_DAYS)]
    if published and not stated:
        stated = [leading_up_to(published.date(), FRESH_DAYS)]
    return bool(claimed and stated) and not any(overlap(a, b) for a in claimed for b in stated)


def _sets_the_scene(claim: ParsedClaim) -> bool:
    """Whether a date in the claim picks out what the claim is about.

    It does in "The mayor in 2011 was Ann Orr" and in "won the 2011 cup".
    """
    return any(
        claim.subject.holds(Span(period.start, period.end))
        or claim.text[: period.start].endswith(" the ")
        for period in claim.periods
    )


def shares_foreign_subject(claim: str, passage: Parsed) -> bool:
    opening = _opening_names(claim)
    return not opening or any(
        passage.mention((word,)) == "named" for name in opening for word in name
    )


def is_foreign_namesake(claim: str, passage: Parsed) -> bool:
    """Whether the passage has the subject's name with another first name or another number.

    A different last word does not count, since it may only be a translation.
    """
    ours = next(iter(_opening_names(claim)), ())
    if len(ours) < 2 or passage.mention(ours) == "named":
        return False
    return any(
        theirs[:-1] == ours[:-1] if ours[-1].isdigit() else theirs[-1] == ours[-1]
        for theirs in (name.key for name in passage.names)
        if len(theirs) > 1
    )


def _opening_names(claim: str) -> list[Key]:
    opening = " ".join(claim.replace("'", " ").replace("’", " ").split()[:OPENING_WORDS])
    found = [
        tuple(fold(word) for word in run if word.lower() not in _ARTICLES)
        for run in capitalised(opening)
    ]
    return [name for name in found if name]
