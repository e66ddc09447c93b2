"""Wikidata. An item's statements are written out as sentences that say no more than they do."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urljoin

from claimstream.ingestors.pages.markup import as_title
from claimstream.json_paths import dig, rows_at, text_at
from claimstream.net.fetcher import Call
from claimstream.rules.evidence.queries import Query
from claimstream.search.provider import QUERY_CHARACTERS, Ask, Hit
from claimstream.search.wikipedia import Wikimedia
from claimstream.text.names import MONTHS
from claimstream.text.words import fold

PAST_VALUES = 4
CURRENT_VALUES = 8
ITEM = re.compile(r"Q\d+")

Statement = Mapping[str, Any]

_WHEN, _START, _END, _CIRCUMSTANCES = "P585", "P580", "P582", "P1480"
_CIRCA, _JULIAN = "Q5727902", "Q1985786"
# Qualifiers that do not change what a statement says. Besides the dates, they are the method, a
# place in a series, the reason for a rank, who came before and after, why it ended, the item on it,
# and where a wedding was.
_HARMLESS = {
    _WHEN, _START, _END, "P459", "P1545", "P7452", "P1365", "P1366", "P1534", "P805", "P2842",
}  # fmt: skip
# Qualifiers that narrow even a preferred statement: to one part or place, or by doubt or dispute.
_NARROWING = {"P518", "P3005", _CIRCUMSTANCES, "P5102", "P1310"}
# These units are written as symbols, because a label such as "pound sterling" would be misread.
_UNITS = {
    "Q4917": "${}", "Q4916": "€{}", "Q25224": "£{}", "Q8146": "¥{}", "Q80524": "₹{}",
    "Q180154": "{} km/h",
}  # fmt: skip
_TIME = re.compile(r"\+0*(\d{1,4})-(\d\d)-(\d\d)T")

IDS_AT_ONCE = 50
HITS = 5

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


def chosen(statements: Sequence[Statement]) -> list[Statement]:
    """Return the statements that hold now, and the latest of those that say when they held."""
    plain = [statement for statement in _that_count(statements) if _is_plain(statement)]
    past = sorted(filter(_is_past, plain), key=_latest_first, reverse=True)
    by_year = {
        _year(statement, _WHEN) or place: statement
        for place, statement in reversed(list(enumerate(past)))
    }
    kept = [statement for statement in past if statement in by_year.values()]
    current = [statement for statement in plain if not _is_past(statement)]
    return current[:CURRENT_VALUES] + kept[:PAST_VALUES]


def sentences(
    subject: str, statements: Sequence[Statement], labels: Mapping[str, str]
) -> Iterator[str]:
    """Write a property's sentences. Current values share one, or each would seem the only value."""
    current = []
    for statement in chosen(statements):
        if not (value := _written(statement, labels)):
            continue
        if _is_past(statement):
            yield f"{subject} {_as_it_was(statement, value)}."
        else:
            current.append(value)
    if not current:
        return
    # A part's figure is not one more value of the whole.
    others = [
        statement
        for statement in _that_count(statements)
        if not _is_past(statement) and not _is_figure(statement)
    ]
    if len(others) > len(current):
        yield f"{subject} includes {', '.join(current)}, among others."
    else:
        yield f"{subject} is {' and '.join(dict.fromkeys(current))}."


def linked(statement: Statement) -> str | None:
    """Return the id of the item or unit whose label is needed to write the statement."""
    value = _value(statement)
    name = text_at(value, "id") or _last_part(value, "unit")
    return name if ITEM.fullmatch(name) else None


def _that_count(statements: Sequence[Statement]) -> list[Statement]:
    """Return the statements that count. Beside a preferred one, another must have a date."""
    valid = [
        statement
        for statement in statements
        if statement.get("rank") != "deprecated" and _value(statement)
    ]
    if any(map(_is_preferred, valid)):
        valid = [
            statement
            for statement in valid
            if _is_preferred(statement) or _qualifiers(statement) & {_WHEN, _START, _END}
        ]
    # Drop Julian dates if there are others, or one day in two calendars would read as two days.
    not_julian = [
        statement
        for statement in valid
        if _last_part(_value(statement), "calendarmodel") != _JULIAN
    ]
    return not_julian or valid


def _is_plain(statement: Statement) -> bool:
    others = (
        _qualifiers(statement) - _HARMLESS - ({_CIRCUMSTANCES} if _is_circa(statement) else set())
    )
    return others.isdisjoint(_NARROWING) if _is_preferred(statement) else not others


def _is_past(statement: Statement) -> bool:
    """Whether the statement has a point in time or an end, even an unknown end."""
    # Only an end of "novalue" says that the statement has not ended.
    ends = rows_at(statement, "qualifiers", _END)
    return _WHEN in _qualifiers(statement) or any(end.get("snaktype") != "novalue" for end in ends)


def _as_it_was(statement: Statement, value: str) -> str:
    start, end, when = (_year(statement, name) for name in (_START, _END, _WHEN))
    if when:
        return f"was {value} in {when}"
    if end:
        return f"was {value} from {start} to {end}" if start else f"was {value} until {end}"
    return f"was once {value}"


def _latest_first(statement: Statement) -> tuple[int, bool, str]:
    year = int(_year(statement, _WHEN) or _year(statement, _END) or 0)
    return year, _is_preferred(statement), text_at(_qualifier(statement, _WHEN), "time")


def _written(statement: Statement, labels: Mapping[str, str]) -> str:
    value = _value(statement)
    words = _amount(value, labels) or _day(value) or labels.get(text_at(value, "id"), "")
    if words and _last_part(value, "calendarmodel") == _JULIAN and dig(value, "precision") == 11:
        words += " in the Julian calendar"
    return f"about {words}" if words and _is_circa(statement) else words


def _amount(value: Any, labels: Mapping[str, str]) -> str:
    amount, unit = text_at(value, "amount").lstrip("+"), _last_part(value, "unit")
    number = f"{int(amount):,}" if re.fullmatch(r"-?\d{1,30}", amount) else amount
    if not amount or unit == "1":
        return number
    if unit in _UNITS:
        return _UNITS[unit].format(number)
    return f"{number} {labels[unit]}" if labels.get(unit) else ""


def _day(value: Any) -> str:
    """Write a date no finer than its precision. One coarser than a year, or BCE, gives nothing."""
    time, precision = _TIME.match(text_at(value, "time")), dig(value, "precision")
    if not time or not isinstance(precision, int) or precision < 9:
        return ""
    year, month, day = map(int, time.groups())
    if precision == 9 or not 1 <= month <= 12:
        return str(year)
    month_and_year = f"{MONTHS[month - 1]} {year}"
    return f"{day} {month_and_year}" if precision > 10 and day else month_and_year


def _value(statement: Statement) -> Any:
    return dig(statement, "mainsnak", "datavalue", "value")


def _is_figure(statement: Statement) -> bool:
    return not text_at(_value(statement), "id")


def _is_preferred(statement: Statement) -> bool:
    return statement.get("rank") == "preferred"


def _is_circa(statement: Statement) -> bool:
    return text_at(_qualifier(statement, _CIRCUMSTANCES), "id") == _CIRCA


def _qualifiers(statement: Statement) -> set[str]:
    given = statement.get("qualifiers")
    return set(given) if isinstance(given, dict) else set()


def _qualifier(statement: Statement, name: str) -> Any:
    found = rows_at(statement, "qualifiers", name)
    return dig(found[0], "datavalue", "value") if found else None


def _year(statement: Statement, qualifier: str) -> str:
    return _day(_qualifier(statement, qualifier)).rpartition(" ")[2]


def _last_part(value: Any, name: str) -> str:
    return text_at(value, name).rpartition("/")[2]


class Wikidata(Wikimedia):
    name = "wikidata"
    kind = "database"
    home = "https://www.wikidata.org/w/api.php"
    credit = "Written from Wikidata's statements, CC0"

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        found = await self._find_item(query, ask)
        if not found:
            return []
        item = text_at(found, "id")
        entity = dig(await self._entities([item], "labels|claims", ask), item)
        rows = {name: rows_at(entity, "claims", name) for name in _PROPERTIES}
        wanted = (row for listed in rows.values() for row in chosen(listed))
        ids = list(dict.fromkeys(filter(None, map(linked, wanted))))
        others = await self._entities(ids[:IDS_AT_ONCE], "labels", ask)
        labels = {name: _label(dig(others, name)) for name in ids}
        label = as_title(_label(entity))
        text = "\n\n".join(
            sentence
            for name, words in _PROPERTIES.items()
            for sentence in sentences(f"The {words} of {label}", rows[name], labels)
        )
        # The description tells the item from its namesakes.
        description = text_at(found, "description")
        title = as_title(f"{label} ({description})" if description else label)
        page = urljoin(self.url, f"/wiki/{item}")
        return [Hit(page, title, text=text, id=f"wikidata:{item}")] if label and text else []

    async def _find_item(self, query: Query, ask: Ask) -> Mapping[str, Any] | None:
        """Find the item that the query names. Wikidata matches prefixes, so hits are checked."""
        written = " ".join(query.text.split())[:QUERY_CHARACTERS]
        for name in dict.fromkeys([written, re.sub("^[Tt]he ", "", written)]):
            wanted = {"action": "wbsearchentities", "search": name, "format": "json"}
            wanted |= {"language": query.language, "type": "item", "limit": str(HITS)}
            for hit in rows_at(await ask(Call(self.url, wanted)), "search"):
                is_named = _loosely(text_at(hit, "match", "text")) == _loosely(name)
                if is_named and ITEM.fullmatch(text_at(hit, "id")):
                    return hit
        return None

    async def _entities(self, ids: list[str], parts: str, ask: Ask) -> Any:
        wanted = {"action": "wbgetentities", "ids": "|".join(ids), "props": parts}
        wanted |= {"languages": "en|mul", "format": "json"}
        return dig(await ask(Call(self.url, wanted)), "entities") if ids else {}


def _loosely(name: str) -> str:
    return re.sub(r"[\s.'’_-]", "", fold(name))


def _label(entity: Any) -> str:
    return text_at(entity, "labels", "en", "value") or text_at(entity, "labels", "mul", "value")
