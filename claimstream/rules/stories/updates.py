"""Tells what has changed between two reports, such as a death toll, from what is wrong in one."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from claimstream.rules.stories.rivals import Rival
from claimstream.text.prose import Sentence
from claimstream.text.relative_dates import latest_weekday
from claimstream.text.words import content

Order = Literal["earlier", "later", "unknown"]

_TOLLS = content(
    """toll dead death die died kill fatality casualty injure injury hurt wound missing victim
    case infect hospitalise hospitalize arrest detain evacuate displace rescue destroy"""
)


@dataclass(frozen=True)
class Published:
    article: datetime | None
    source: datetime | None

    @property
    def order(self) -> Order:
        """Whether the source was published before the article or after it."""
        if not (self.article and self.source):
            return "unknown"
        delay = self.source.timestamp() - self.article.timestamp()
        return "later" if delay > 0 else "earlier" if delay < 0 else "unknown"


def is_later_event(rival: Rival, published: Published) -> bool:
    """Whether one report names a day that had not come when the other was published."""
    if rival.claimed.kind != "weekday" or not (published.article and published.source):
        return False
    ours, theirs = published.article.date(), published.source.date()
    claimed = latest_weekday(rival.claimed.key[0], ours)
    stated = latest_weekday(rival.stated.key[0], theirs)
    return claimed > theirs or stated > ours


def is_update(rival: Rival, ours: Sentence, theirs: Sentence, source_is: Order) -> bool:
    """Whether the two figures are a toll, and the later report has the higher one."""
    claimed, stated = rival.claimed.figure, rival.stated.figure
    if not (claimed and stated) or rival.claimed.sort != "count" or source_is == "unknown":
        return False
    has_grown = (stated.low > claimed.low) == (source_is == "later")
    return has_grown and all(_TOLLS & content(sentence.text) for sentence in (ours, theirs))
