"""Wikidata. An item's statements are written out as sentences, which can be read and quoted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urljoin

from claimstream.ingestors.markup import as_title
from claimstream.net.fetcher import Call
from claimstream.replies import dig, rows_at, text_at
from claimstream.rules.evidence.queries import Query
from claimstream.search.provider import Ask, Hit, plain
from claimstream.search.wikipedia import Wikimedia
from claimstream.text.names import MONTHS

IDS_AT_ONCE = 50
VALUES = 4

Statement = Mapping[str, Any]

# Of the thousands of properties, those that claims are often about.
_PROPERTIES = {
    "P1082": "population", "P2046": "area", "P2048": "height", "P2043": "length", "P2049": "width",
    "P2067": "mass", "P2044": "elevation above sea level", "P4511": "depth", "P2234": "volume",
    "P2386": "diameter", "P2052": "speed", "P2109": "power output", "P1083": "capacity",
    "P1101": "number of floors", "P1128": "number of employees", "P2139": "revenue",
    "P2131": "nominal GDP", "P2250": "life expectancy", "P1120": "number of deaths",
    "P2047": "duration", "P2101": "melting point", "P2102": "boiling point", "P2284": "price",
    "P569": "date of birth", "P570": "date of death", "P571": "date of founding",
    "P576": "date of dissolution", "P577": "release date", "P1619": "date of opening",
    "P585": "date", "P19": "place of birth", "P20": "place of death", "P36": "capital",
    "P27": "country of citizenship", "P17": "country", "P35": "head of state",
    "P6": "head of government", "P169": "chief executive", "P112": "founder", "P50": "author",
    "P57": "director", "P86": "composer", "P84": "architect", "P176": "manufacturer",
    "P159": "headquarters", "P26": "spouse", "P102": "political party", "P38": "currency",
    "P37": "official language", "P30": "continent", "P127": "owner", "P495": "country of origin",
}  # fmt: skip
_WHEN, _START, _END = "P585", "P580", "P582"
_ITEM = re.compile(r"Q\d+")
_TIME = re.compile(r"\+0*(\d{1,4})-(\d\d)-(\d\d)T")


class Wikidata(Wikimedia):
    name = "wikidata"
    kind = "database"
    home = "https://www.wikidata.org/w/api.php"
    credit = "Written from Wikidata's statements, CC0"

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        wanted = {"action": "wbsearchentities", "search": plain(query.text), "format": "json"}
        wanted |= {"language": query.language, "type": "item", "limit": "1"}
        found = rows_at(await ask(Call(self.url, wanted)), "search")
        item = text_at(found[0], "id") if found else ""
        if not _ITEM.fullmatch(item):
            return []
        entity = dig(await self._entities([item], "labels|claims", ask), item)
        statements = {name: _best(rows_at(entity, "claims", name)) for name in _PROPERTIES}
        linked = [one for rows in statements.values() for row in rows if (one := _linked(row))]
        others = await self._entities(list(dict.fromkeys(linked))[:IDS_AT_ONCE], "labels", ask)
        labels = {one: _label(dig(others, one)) for one in linked}
        title = as_title(_label(entity))
        text = "\n\n".join(
            sentence
            for name, rows in statements.items()
            for sentence in _sentences(f"The {_PROPERTIES[name]} of {title}", rows, labels)
        )
        page = urljoin(self.url, f"/wiki/{item}")
        return [Hit(page, title, text=text, id=f"wikidata:{item}")] if title and text else []

    async def _entities(self, ids: list[str], parts: str, ask: Ask) -> Any:
        wanted = {"action": "wbgetentities", "ids": "|".join(ids), "props": parts}
        wanted |= {"languages": "en|mul", "format": "json"}
        return dig(await ask(Call(self.url, wanted)), "entities") if ids else {}


def _label(entity: Any) -> str:
    return text_at(entity, "labels", "en", "value") or text_at(entity, "labels", "mul", "value")


def _best(statements: Sequence[Statement]) -> list[Statement]:
    """The preferred ones, and the latest of those that say when they held."""
    valid = [one for one in statements if one.get("rank") != "deprecated" and _value(one)]
    preferred = [one for one in valid if one.get("rank") == "preferred"]
    others = [one for one in valid if one not in preferred and (_year(one) or not preferred)]
    return preferred + sorted(others, key=_year, reverse=True)[:VALUES]


def _sentences(
    subject: str, statements: Sequence[Statement], labels: Mapping[str, str]
) -> Iterator[str]:
    """Values that hold together share a sentence, or each would seem to rule the others out."""
    current = []
    for one in statements:
        if not (value := _written(_value(one), labels)):
            continue
        start, end, when = (_qualifier(one, name) for name in (_START, _END, _WHEN))
        if when:
            yield f"{subject} was {value} in {when}."
        elif end:
            yield f"{subject} was {value} " + (
                f"from {start} to {end}." if start else f"until {end}."
            )
        else:
            current.append(value)
    if current:
        yield f"{subject} is {' and '.join(current)}."


def _value(statement: Statement) -> Any:
    return dig(statement, "mainsnak", "datavalue", "value")


def _linked(statement: Statement) -> str | None:
    """The item, or the unit, whose label is needed."""
    value = _value(statement)
    name = text_at(value, "id") or text_at(value, "unit").rpartition("/")[2]
    return name if _ITEM.fullmatch(name) else None


def _written(value: Any, labels: Mapping[str, str]) -> str:
    if amount := text_at(value, "amount").lstrip("+"):
        number = f"{int(amount):,}" if re.fullmatch(r"-?\d{1,30}", amount) else amount
        unit = text_at(value, "unit").rpartition("/")[2]
        if unit == "1":
            return number
        return f"{number} {labels[unit]}" if labels.get(unit) else ""
    return _day(value) or labels.get(text_at(value, "id"), "")


def _day(value: Any) -> str:
    """No finer than its precision. Centuries, and years before ours, are left out."""
    time, precision = _TIME.match(text_at(value, "time")), dig(value, "precision")
    if not time or not isinstance(precision, int) or precision < 9:
        return ""
    year, month, day = map(int, time.groups())
    if precision == 9 or not 1 <= month <= 12:
        return str(year)
    return f"{day} " * bool(precision > 10 and day) + f"{MONTHS[month - 1]} {year}"


def _qualifier(statement: Statement, name: str) -> str:
    """Its year."""
    found = rows_at(statement, "qualifiers", name)
    return _day(dig(found[0], "datavalue", "value")).rpartition(" ")[2] if found else ""


def _year(statement: Statement) -> int:
    return int(_qualifier(statement, _WHEN) or _qualifier(statement, _END) or 0)
