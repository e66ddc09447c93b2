"""Whether two wordings are one claim, for counting its spread. Each still gets its own verdict."""

from claimstream.identity import normalise
from claimstream.rules.factchecks.relation import same_names, same_roles
from claimstream.schemas.verdicts import FLAGGED, Verdict
from claimstream.text.grammar import Parse
from claimstream.text.names import without_titles
from claimstream.text.parsed import ParsedClaim, same_figures
from claimstream.text.words import WORD, coverage

WITHIN = 0.15
"""The cosine distance within which wordings are compared at all."""
SHARED_WORDS = 0.5
"""The share of words that two wordings need in common for an editor's review to cover both."""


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
