"""What a page says of itself: its dates, and the items that it marks up with microdata or RDFa."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from lxml.html import HtmlElement

from claimstream.text.dates import stated_date

_VALUE_ATTRIBUTES = {"link": "href", "time": "datetime", "data": "value", "img": "alt"}

EARLIEST_YEAR = 1900
"""Some sites write a date that they lack as the year 1."""
AMERICAN_EVENING_ENDS = 8
"""The hour, in UTC, until which it may still be the previous day in America."""

_STAMP = "/@*[name()='content' or name()='datetime']"
_PUBLISHED = f"""//meta[contains(@property|@name, ':published_time')]{_STAMP}
    | //*[contains(@itemprop, 'datePublished') or self::time[@pubdate]]{_STAMP}"""
_MODIFIED = f"""//*[contains(@itemprop, 'dateModified') or self::meta[
    contains(@property|@name, ':modified_time') or @property='og:updated_time'
    or @name='last-modified' or @name='dcterms.modified']]{_STAMP}"""
_DATED = f"""//meta[@name][contains(' date pubdate dc.date dc.date.issued dcterms.issued ',
    concat(' ', translate(@name, 'DC', 'dc'), ' '))]{_STAMP}"""


def marked_up_items(root: HtmlElement, wanted: frozenset[str]) -> list[dict[str, Any]]:
    """Return every item, nested or not, as a list of values for each wanted property."""
    found: dict[HtmlElement, dict[str, Any]] = {
        scope: {} for scope in root.xpath("//*[@itemscope or @itemtype or @typeof]")
    }
    for element in root.xpath("//*[@itemprop or @property]"):
        written = (element.get("itemprop") or element.get("property") or "").split()
        names = wanted.intersection(name.rpartition(":")[2].rpartition("/")[2] for name in written)
        owners = (found[scope] for scope in element.iterancestors() if scope in found)
        if names and (owner := next(owners, None)) is not None:
            value = found[element] if element in found else _value(element)
            for name in names:
                owner.setdefault(name, []).append(value)
    return list(found.values())


def _value(element: HtmlElement) -> str:
    stated = element.get("content") or element.get(_VALUE_ATTRIBUTES.get(element.tag, "content"))
    return str(stated or element.text_content())


def published_day(
    tree: HtmlElement, articles: Sequence[dict[str, Any]], guess: datetime | None
) -> datetime | None:
    """Return the day of publication that the page's metadata states, or else `guess`.

    `guess` is the extractor's, which may be any date in the page's address.
    """
    stated = [article.get("datePublished") for article in articles]
    moment = _first([*stated, *tree.xpath(_PUBLISHED), *tree.xpath(_DATED)])
    if moment is None:
        return guess
    # An evening in America is the next day in UTC, and then the guess is the writer's "today".
    is_utc_time = not moment.utcoffset() and moment != _day(moment)
    is_eve = is_utc_time and guess == _day(moment - timedelta(hours=AMERICAN_EVENING_ENDS))
    return guess if is_eve else _day(moment)


def modified_day(tree: HtmlElement, articles: Sequence[dict[str, Any]]) -> datetime | None:
    moment = _first(
        [*(article.get("dateModified") for article in articles), *tree.xpath(_MODIFIED)]
    )
    return moment and _day(moment)


def _first(stated: Sequence[object]) -> datetime | None:
    moments = filter(None, map(stated_date, stated))
    return next((moment for moment in moments if moment.year >= EARLIEST_YEAR), None)


def _day(moment: datetime) -> datetime:
    """Return the day in the publisher's own zone, from which "yesterday" in the text counts."""
    return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
