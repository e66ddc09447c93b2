"""Whether two wordings are one claim, for counting its spread. Each still gets its own verdict."""

from claimstream.identity import normalise
from claimstream.processors.decisions.alignment import same_figures
from claimstream.processors.decisions.relation import same_names, same_roles
from claimstream.text.names import without_titles
from claimstream.text.negation import differences, is_negated
from claimstream.text.words import coverage

WITHIN = 0.15
"""The cosine distance within which wordings are compared at all."""


def are_one(first: str, second: str) -> bool:
    first, second = without_titles(first), without_titles(second)
    if normalise(first) == normalise(second):
        return True
    # One may add a word or two. Where each has a word of its own, they may be "rose" and "fell".
    contained = max(coverage(first, second), coverage(second, first)) == 1
    return (
        contained
        and len(differences(first, second)) <= 2
        and is_negated(first) == is_negated(second)
        and same_figures(first, second)
        and same_names(first, second)
        and same_roles(first, second)
    )
