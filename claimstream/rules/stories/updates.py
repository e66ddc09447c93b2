"""Tells a running count that has since grown, such as a death toll, from a figure that is wrong."""

from datetime import datetime
from typing import Literal

from claimstream.rules.stories.rivals import Rival
from claimstream.text.prose import Sentence
from claimstream.text.words import content

Order = Literal["earlier", "later", "unknown"]

_TOLLS = content(
    """toll dead death die died kill fatality casualty injure injury hurt wound missing victim
    case infect hospitalise hospitalize arrest detain evacuate displace rescue destroy"""
)


def order(source: datetime | None, article: datetime | None) -> Order:
    """Whether the source was published before the article or after it."""
    if source is None or article is None or source.timestamp() == article.timestamp():
        return "unknown"
    return "later" if source.timestamp() > article.timestamp() else "earlier"


def is_update(rival: Rival, ours: Sentence, theirs: Sentence, source_is: Order) -> bool:
    """Whether the two are a toll, of which the later report has the higher."""
    claimed, stated = rival.claimed.figure, rival.stated.figure
    if not (claimed and stated) or rival.claimed.sort != "count" or source_is == "unknown":
        return False
    has_grown = (stated.low > claimed.low) == (source_is == "later")
    return has_grown and all(_TOLLS & content(sentence.text) for sentence in (ours, theirs))
