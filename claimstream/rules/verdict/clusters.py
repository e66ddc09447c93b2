"""Whether two wordings are one claim, and how a correction carries over from one to the other."""

from typing import TypeVar

from claimstream.identity import normalise
from claimstream.rules.factchecks.relation import same_names, same_roles
from claimstream.schemas.verdicts import FLAGGED, Correction, Finding, Verdict, Words
from claimstream.text.grammar import Parse
from claimstream.text.names import without_titles
from claimstream.text.parsed import ParsedClaim, same_figures
from claimstream.text.sentences import locate
from claimstream.text.words import WORD, coverage

WITHIN = 0.15
"""The cosine distance within which wordings are compared at all."""
SHARED_WORDS = 0.5
"""The share of words that two wordings need in common for an editor's review to cover both."""

Found = TypeVar("Found", bound=Finding)


def are_same_claim(first: str, second: str, parse: Parse) -> bool:
    first, second = without_titles(first), without_titles(second)
    if normalise(first) == normalise(second):
        return True
    # A wording may add up to two words at its start, such as a title before a name. An extra word
    # anywhere else could be "almost" or "denied".
    shorter, longer = sorted((normalise(first), normalise(second)), key=len)
    added = longer.removesuffix(f" {shorter}")
    if len(added.split()) > 2 and sorted(WORD.findall(shorter)) != sorted(WORD.findall(longer)):
        return False
    ours, theirs = ParsedClaim(first, parse), ParsedClaim(second, parse)
    return (
        ours.is_about_speech == theirs.is_about_speech
        and len(ours.denials) == len(theirs.denials)
        and same_figures(ours, theirs)
        and same_names(ours, theirs)
        and same_roles(ours, theirs)
    )


def say_the_same(first: Verdict, other: Verdict) -> bool:
    """Whether two wordings in one row of the editors' queue assert the same thing.

    A row also holds related facts, and both sides of a discrepancy.
    """
    if max(coverage(first.claim, other.claim), coverage(other.claim, first.claim)) < SHARED_WORDS:
        return False
    if first.correction and other.correction:
        said = first.correction.source_says, other.correction.source_says
        shorter, longer = sorted(map(normalise, said), key=len)
        return shorter in longer
    return (first.verdict in FLAGGED) == (other.verdict in FLAGGED)


def placed(correction: Correction, old: str, new: str) -> Correction:
    """Move a correction to the same words in the new text, or to all of it if it lacks them."""
    if new[: correction.end].lower() == old[: correction.end].lower():
        return correction
    start, end = locate(old[correction.start : correction.end], new) or (0, len(new))
    return Correction(start=start, end=end, source_says=correction.source_says)


def placed_words(runs: list[Words], old: str, new: str) -> list[Words]:
    """Move runs of words to the new text. Any that it lacks were context, and are dropped."""
    if new.lower() == old.lower():
        return runs
    found = (locate(old[run.start : run.end], new) for run in runs)
    return [Words(start=start, end=end) for start, end in sorted(filter(None, found))]


def reworded(finding: Found, old: str, new: str) -> Found:
    moved = finding.model_copy()
    moved.correction = finding.correction and placed(finding.correction, old, new)
    moved.unsupported = placed_words(finding.unsupported, old, new)
    return moved
