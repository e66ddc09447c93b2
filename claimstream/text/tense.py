"""Whether a claim's truth depends on when it is made."""

import re

from claimstream.text.names import TITLES
from claimstream.text.periods import periods
from claimstream.text.quantities import quantities

_OF_THE_MOMENT = re.compile(
    r"\b(?:now|today|yesterday|currently|still|recently|(?:this|last|next) (?:week|month|year))\b",
    re.IGNORECASE,
)
_PRESENT = re.compile(
    r"\b(?:is|are|has|have|employs|costs|owns|leads|holds|remains|stands|earns|charges)\b"
)
_PASSING_STATE = re.compile(
    rf"\b(?:{'|'.join(sorted(TITLES))}|manager|leader|head|open|closed|alive|married|legal|illegal"
    r"|banned|champion|member|owns|owned)\b",
    re.IGNORECASE,
)


def is_of_the_moment(claim: str) -> bool:
    return bool(_OF_THE_MOMENT.search(claim))


def goes_stale(claim: str) -> bool:
    """An office, a count or a price does. A height does not, nor does what names its own date."""
    if periods(claim):
        return False
    present = _PRESENT.search(claim)
    counts = any(not one.is_physical for one in quantities(claim))
    return is_of_the_moment(claim) or bool(present and (counts or _PASSING_STATE.search(claim)))
