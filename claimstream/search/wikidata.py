"""Wikidata. An item's statements are written out as sentences, which can be read and quoted."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

from claimstream.ingestors.markup import as_title
from claimstream.json_paths import dig, rows_at, text_at
from claimstream.net.fetcher import Call
from claimstream.rules.evidence.queries import Query
from claimstream.search import statements
from claimstream.search.provider import QUERY_CHARACTERS, Ask, Hit
from claimstream.search.wikipedia import Wikimedia
from claimstream.text.words import fold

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
        wanted = (row for listed in rows.values() for row in statements.chosen(listed))
        linked = list(dict.fromkeys(filter(None, map(statements.linked, wanted))))
        others = await self._entities(linked[:IDS_AT_ONCE], "labels", ask)
        labels = {name: _label(dig(others, name)) for name in linked}
        label = as_title(_label(entity))
        text = "\n\n".join(
            sentence
            for name, words in _PROPERTIES.items()
            for sentence in statements.sentences(f"The {words} of {label}", rows[name], labels)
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
                if is_named and statements.ITEM.fullmatch(text_at(hit, "id")):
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
