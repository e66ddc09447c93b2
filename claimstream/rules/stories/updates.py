"""Tells a fact that has moved with time, such as a toll, a charge or a condition, from a slip."""

import math
from statistics import fmean
from typing import Literal

from claimstream.rules.calibration import STORIES
from claimstream.rules.reading.version import Rivals, Version
from claimstream.rules.stories.pool import Inquiry
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Peer
from claimstream.text.numbers.figures import Figure
from claimstream.text.words import content

When = Literal["earlier", "later"]

MOVING_VALUES = 3
"""A toll of which a story has so many values is moving, though its reports have no times."""

_TOLLS = content(
    """toll dead death die died kill fatality casualty injure injury hurt wound missing victim
    case infect hospitalise hospitalize arrest detain evacuate displace rescue destroy damage"""
)
_STANDINGS = content("charge condition custody large missing hospital alive")
"""A sentence with one of these says how things stand with someone."""


def when(pair: Rivals, article: Article, peer: Peer, inquiry: Inquiry) -> When | None:
    """Return whether the report has the fact as it stood earlier or later, or None if neither."""
    delay = 0.0
    if article.published_at and peer.published_at:
        delay = peer.published_at.timestamp() - article.published_at.timestamp()
    claimed, stated = map(_toll, pair)
    if claimed and stated:
        growth = _count(stated) - _count(claimed)
        has_moved = growth * delay > 0 if delay else _values(pair, inquiry) >= MOVING_VALUES
        return None if not has_moved else "later" if growth > 0 else "earlier"
    is_standing = all(_STANDINGS & _around(version) for version in pair)
    if delay and is_standing and pair.kind == "wording":
        return "later" if delay > 0 else "earlier"
    return None


def _toll(version: Version) -> Figure | None:
    """Return the figure if it counts harm. That of a bygone year no longer moves."""
    figure, sentence = version.detail and version.detail.figure, version.sentence
    if not figure or figure.kind != "count" or any(one.kind == "years" for one in sentence.details):
        return None
    # In "a mother of 12 was killed", the figure counts no victims.
    is_of_harm = _TOLLS & _around(version) and not sentence.text[: version.span.start].endswith(
        " of "
    )
    return figure if is_of_harm or "toll" in content(sentence.text) else None


def _count(toll: Figure) -> int:
    """Return the number as it was written, whether "at least" or "up to" came before it."""
    ends = [end for end in (toll.low, toll.high) if math.isfinite(end)]
    return round(toll.value or fmean(ends))


def _values(pair: Rivals, inquiry: Inquiry) -> int:
    """Count the story's values for a toll."""
    others = [
        Version(near.sentence, detail.span, detail)
        for near in inquiry.near
        for detail in near.sentence.details
        if pair.overlap(inquiry.pool, near.sentence, detail.span) >= STORIES.same_place
    ]
    return len({_count(toll) for version in (*pair, *others) if (toll := _toll(version))})


def _around(version: Version) -> set[str]:
    """Return the stems of the version's words, and of the few words on either side."""
    text, (start, end) = version.sentence.text, version.span
    return content(" ".join([*text[:start].split()[-3:], version.words, *text[end:].split()[:5]]))
