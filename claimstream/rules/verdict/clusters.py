"""Whether two wordings are one claim, for counting its spread. Each still gets its own verdict."""

from claimstream.identity import normalise
from claimstream.rules.evidence.alignment import same_figures
from claimstream.rules.factchecks.relation import same_names, same_roles
from claimstream.text.names import without_titles
from claimstream.text.negation import is_negated
from claimstream.text.speech import is_about_speech
from claimstream.text.words import WORD

WITHIN = 0.15
"""The cosine distance within which wordings are compared at all."""


def are_one(first: str, second: str) -> bool:
    first, second = without_titles(first), without_titles(second)
    if normalise(first) == normalise(second):
        return True
    # One may put a word or two before the name. Anywhere else, one could be "almost" or "denied".
    shorter, longer = sorted((normalise(first), normalise(second)), key=len)
    added = longer.removesuffix(f" {shorter}")
    described = len(added.split()) <= 2 and not is_about_speech(added)
    return (
        (described or sorted(WORD.findall(shorter)) == sorted(WORD.findall(longer)))
        and is_negated(first) == is_negated(second)
        and same_figures(first, second)
        and same_names(first, second)
        and same_roles(first, second)
    )
