"""Reads the items that a page marks up with microdata or RDFa, in the shape of JSON-LD."""

from typing import Any

from lxml.html import HtmlElement

_VALUE_ATTRIBUTES = {"link": "href", "time": "datetime", "data": "value", "img": "alt"}


def items(root: HtmlElement, wanted: frozenset[str]) -> list[dict[str, Any]]:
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
