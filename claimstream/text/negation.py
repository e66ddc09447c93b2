"""Whether a text says "not", and whether that is all that sets two texts apart."""

import re

from claimstream.text.clauses import PAST_TENSES
from claimstream.text.words import content

_NOT = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|cannot|\w+n['’]t"
    r"|nicht|kein(?:e[mnrs]?)?|niemals|(?-i:nie|(?<!faux )pas)|jamais|aucune?"
    r"|não|nunca|nenhuma?)\b",
    re.IGNORECASE,
)
# "Some are" and "some are not" can both be true, and "all are" and "all are not" both false.
_QUANTIFIER = re.compile(r"\b(?:some|all|many|most|every\w*|always|often|only)\b", re.IGNORECASE)
_IRREGULAR = content(" ".join(PAST_TENSES))


def is_negated(text: str) -> bool:
    return len(_NOT.findall(text)) % 2 == 1


def differences(one: str, other: str) -> set[str]:
    """The stems that only one of the two has, apart from any "not"."""
    changed = content(_NOT.sub("", one)) ^ content(_NOT.sub("", other))
    # "Did not sell" and "sold" have the same verb.
    one_verb = (
        len(changed) == 2 and len({stem[0] for stem in changed}) == 1 and changed & _IRREGULAR
    )
    return set() if one_verb and re.search(r"\bdid", f"{one} {other}") else changed


def is_negation(one: str, other: str) -> bool:
    """Whether exactly one of the two must be true."""
    reversed_ = is_negated(one) != is_negated(other)
    return reversed_ and not differences(one, other) and not _QUANTIFIER.search(f"{one} {other}")
