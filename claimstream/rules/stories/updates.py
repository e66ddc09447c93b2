"""Tells a fact that has moved with time, such as a toll, a charge or a condition, from a slip."""

import math
import re
from itertools import chain, zip_longest
from statistics import fmean
from typing import Literal, NamedTuple

from claimstream.rules.calibration import STORIES
from claimstream.rules.extraction.statements import LEAD
from claimstream.rules.reading.source import Source
from claimstream.rules.reading.version import Rivals, Version
from claimstream.rules.stories.pool import Inquiry
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Peer
from claimstream.text.details import Detail
from claimstream.text.words import WORD, content, stem

When = Literal["earlier", "later"]

MOVING_VALUES = 3
"""A toll of which a story has so many values is moving, though its reports have no times."""

_HARMS = {
    word: harm
    for harm, words in {
        "dead": "toll dead death die died kill fatality casualty victim",
        "hurt": "injure injury hurt wound hospitalise hospitalize",
        "missing": "missing trap",
        "ill": "case infect",
        "held": "arrest detain",
        "moved": "evacuate displace rescue",
        "ruined": "destroy damage",
    }.items()
    for word in content(words)
}
_NEXT_ITEM = re.compile(r" and |[,;] ")
_STANDINGS = content("charge condition custody large missing hospital alive")
"""A sentence with one of these says how things stand with someone."""


class Toll(NamedTuple):
    number: int
    harm: str
    is_bygone: bool
    """Its sentence names a year or a month, so it is of an earlier event and no longer moves."""


def when(pair: Rivals, article: Article, peer: Peer, inquiry: Inquiry) -> When | None:
    """Return whether the report has the fact as it stood earlier or later, or None if neither."""
    delay = 0.0
    if article.published_at and peer.published_at:
        delay = peer.published_at.timestamp() - article.published_at.timestamp()
    ours, theirs = map(_toll, pair)
    if ours and theirs and not ours.is_bygone:
        growth = theirs.number - ours.number
        has_moved = growth * delay > 0 if delay else _values(pair, inquiry) >= MOVING_VALUES
        has_moved = has_moved and growth != 0
        return None if not has_moved else "later" if growth > 0 else "earlier"
    is_standing = all(_STANDINGS.intersection(_around(version)) for version in pair)
    if delay and is_standing and pair.kind == "wording":
        return "later" if delay > 0 else "earlier"
    return None


def lead_toll(like: Version, source: Source) -> Version | None:
    """Return the highest toll of the same harm in a report's lead.

    That is the whole event's, so two leads need no model to tell that they are of one fact.
    """
    lead = source.sentences[:LEAD] if _toll(like) else []
    stated = (Version(one, detail.span, detail) for one in lead for detail in one.details)
    alike = (one for one in stated if not are_other_tolls(Rivals(like, one)))
    counts = {version: toll.number for version in alike if (toll := _toll(version))}
    return max(counts, key=counts.__getitem__, default=None)


def are_other_tolls(pair: Rivals) -> bool:
    """Whether one counts the dead and the other the hurt, or only one is of an earlier event."""
    ours, theirs = map(_toll, pair)
    return bool(ours and theirs and ours[1:] != theirs[1:])


def _toll(version: Version) -> Toll | None:
    figure, sentence = version.detail.figure if version.detail else None, version.sentence
    harms = [_HARMS[word] for word in _around(version) if word in _HARMS]
    # In "a mother of 12 was killed", the figure counts no victims.
    harms = [] if sentence.text[: version.span.start].endswith(" of ") else harms
    harms += ["dead"] * ("toll" in content(sentence.text))
    if not (figure and figure.kind == "count" and harms) or (figure.value or 0) % 1:
        return None
    is_bygone = any(_is_year_or_month(detail) for detail in sentence.details)
    is_bygone = is_bygone or any(date.meaning.isdigit() for date in sentence.dates)
    # The count is the number as it was written, whether "at least" or "up to" came before it.
    ends = [end for end in (figure.low, figure.high) if math.isfinite(end)]
    return Toll(round(figure.value or fmean(ends)), harms[0], is_bygone)


def _is_year_or_month(detail: Detail) -> bool:
    return detail.kind == "years" or (detail.kind == "date" and len(detail.key) == 1)


def _values(pair: Rivals, inquiry: Inquiry) -> int:
    """Count the story's values for a toll."""
    others = [
        Version(near.sentence, detail.span, detail)
        for near in inquiry.near
        for detail in near.sentence.details
        if pair.overlap(inquiry.pool, near.sentence, detail.span) >= STORIES.same_place
    ]
    others += filter(None, (lead_toll(pair.ours, one.source) for one in inquiry.pool.reports))
    alike = (one for one in (*pair, *others) if not are_other_tolls(Rivals(pair.ours, one)))
    return len({toll.number for version in alike if (toll := _toll(version))})


def _around(version: Version) -> list[str]:
    """Return the stems of the version's words and the few on either side, the nearest first.

    A word after "and" belongs to the next figure, as in "killed 10 and injured 80".
    """
    text, (start, end) = version.sentence.text, version.span
    before = _NEXT_ITEM.split(text[:start])[-1].split()[:-4:-1]
    after = _NEXT_ITEM.split(text[end:])[0].split()[:5]
    words = [version.words, *filter(None, chain.from_iterable(zip_longest(before, after)))]
    return [stem(word) for word in WORD.findall(" ".join(words))]
