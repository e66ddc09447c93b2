"""Is a passage about the subject of a claim that is not in English?

Only names carry over, and only in part: the Ardent Dam is der Ardent-Staudamm.
"""

from claimstream.text.capitals import capitalised
from claimstream.text.names import Key
from claimstream.text.parsed import Parsed
from claimstream.text.words import fold, word_set

OPENING_WORDS = 8

_ARTICLES = word_set("der die das ein eine le la les l un une o a os as um uma im am em en")


def shares_subject(claim: str, passage: Parsed) -> bool:
    opening = _opening_names(claim)
    return not opening or any(
        passage.mention((word,)) == "named" for name in opening for word in name
    )


def is_namesake(claim: str, passage: Parsed) -> bool:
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
