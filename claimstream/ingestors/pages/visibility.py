"""Removes hidden text, struck-out text and footnote marks from a tree of HTML."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

import lxml.etree
import tinycss2
from lxml.html import HtmlElement
from tinycss2.ast import Node

from claimstream.ingestors.pages import tick_boxes

Style = dict[str, str]
_Rule = tuple[str, Style, bool]
"""A selector, its declarations, and whether no rule such as @media restricts it."""

_EVERY_SCREEN = ("all", "screen")
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z]\w*)?[.#][\w-]+")
_NAME = re.compile(r"[.#][\w-]+")
_SHOWING = {"display", "visibility", "opacity", "height", "max-height", "animation"}
_MOVING = {"transform", "transition", "animation", "animation-name"}
_PADDING = {"padding", "padding-top", "padding-bottom"}
_RELEVANT_PROPERTIES = _SHOWING | _MOVING | _PADDING | {
    "width", "overflow", "clip", "clip-path", "left", "top", "text-indent", "font-size",
    "text-decoration", "text-decoration-line", "vertical-align",
}  # fmt: skip
# Common class names are matched, since the stylesheet that defines them is seldom in the page.
_STRUCK_CLASS = re.compile(r"line-?through|strike-?(?:through|out)", re.IGNORECASE)
_UNSEEN_CLASS = re.compile(r"\bsr-only|visually[-_]?hidden|screen-?reader|off-?screen", re.I)
_HIDDEN_CLASSES = {"hidden", "hide", "is-hidden", "invisible", "d-none"}
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|inline|flex|grid|table)")
_ZERO = re.compile(r"0(?:\.0+)?(?:[a-z]+|%)?")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)")
_FAR_OFF = re.compile(r"-\d{4,}px|-\d{3,}r?em")

MOST_OF_THE_PAGE = 0.8

# Other boxes are mostly switches for menus and side notes.
_LEADING_BOXES = (
    ".//input[@type='checkbox'][parent::li or parent::p][not(preceding-sibling::*)]"
    "[not(preceding-sibling::text()[normalize-space()])][following-sibling::text()[normalize-space()]]"
)
_NOTE_CLASS = re.compile(r"foot-?note|end-?note|noteref|citation|\bfn|\bref(?:erence)?\b", re.I)
_NOTE_MARK = re.compile(
    r"\[(?:(?:\w{1,4} )?\d[\d,–\- ]{0,12}|[a-z]|\w+ needed|\w+\?|)\]|"
    r"\(?(?:\d{1,3}|[a-d]|[ivx]{1,4}|[*†‡§¶↩]+)\)?(?:[,;–-] ?\d{1,3})*[,.]?|,"
)
_EXPONENT = re.compile(r"[-−–+]?\d+(?:\.\d+)?")
_UNIT = re.compile(
    r"(?<![^\W\d_])(?<!['’])(?:[kcdmµμn]?m|ft|yd|mi|in(?<=\d in)|[b-zR]|ha|yr|kg|mol)$"
)
_POWER_BASE = re.compile(r"(?<![\d.,])(?:10|2)$")
_PRICE = re.compile(r"[$£€] ?[\d,]+$")
_MILLIONS = re.compile(r"[$£€][\d,.]+ ?m$")
_ELEMENT_SYMBOL = re.compile(r"[A-Z][a-z]?(?:[-,.)]|$)|[B-HK-Z] ")
_RAISED = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")


def page_styles(root: HtmlElement) -> dict[str, Style]:
    """Return the styles that the page's own sheets always apply, whatever the window's size.

    The keys are simple selectors: ".class", "#id" or "tag.class".
    """
    styles: defaultdict[str, Style] = defaultdict(dict)
    varying: set[str] = set()
    for sheet in root.iter("style"):
        is_for_screens = sheet.get("media", "all") in _EVERY_SCREEN
        for selector, style, always in _sheet(sheet.text or ""):
            if always and is_for_screens and _SIMPLE_SELECTOR.fullmatch(selector):
                styles[selector].update(style)
            elif _SHOWING & style.keys() and not _hides(style):
                varying.update(_NAME.findall(selector.rpartition(" ")[2]))
    return {
        name: style for name, style in styles.items() if varying.isdisjoint(_NAME.findall(name))
    }


def style_of(element: HtmlElement, styles: Mapping[str, Style]) -> Style:
    names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
    style: Style = {}
    for name in names:
        style |= styles.get(name, {}) | styles.get(f"{element.tag}{name}", {})
    return style | _inline(element.get("style", ""))


def is_struck(element: HtmlElement, style: Style) -> bool:
    return (
        element.tag in ("del", "s", "strike")
        or element.get("role") == "deletion"
        or "line-through"
        in style.get("text-decoration", "") + style.get("text-decoration-line", "")
        or bool(_STRUCK_CLASS.search(element.get("class", "")))
    )


def is_hidden(element: HtmlElement, style: Style) -> bool:
    classes = element.get("class", "")
    return (
        element.get("hidden") not in (None, "until-found")
        or _hides(style)
        # A container's font size is set to zero to close the gaps between its children.
        or (len(element) == 0 and _is_zero(style, "font-size"))
        or bool(_UNSEEN_CLASS.search(classes))
        or not (_HIDDEN_CLASSES.isdisjoint(classes.split()) or _SHOWN_WHEN_WIDE.search(classes))
    )


def _hides(style: Style) -> bool:
    if not style:
        return False
    fades_in = bool(_MOVING & style.keys())
    is_flat = _is_zero(style, "height", "max-height", "width") or style.get("height") == "1px"
    # Padding gives a box of no height its size again, as around a video.
    is_padded = not all(_is_zero(style, name) for name in _PADDING & style.keys())
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or (_is_zero(style, "opacity") and not fades_in)
        or (is_flat and not is_padded and style.get("overflow") == "hidden")
        or any(_CLIPPED.fullmatch(style.get(name, "")) for name in ("clip", "clip-path"))
        or any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent"))
    )


def _is_zero(style: Style, *names: str) -> bool:
    return any(_ZERO.fullmatch(style.get(name, "")) for name in names)


@lru_cache(8)
def _sheet(css: str) -> list[_Rule]:
    """Parse a sheet, which a site's pages often share, up to any brackets that nest without end."""
    rules: list[_Rule] = []
    with suppress(RecursionError):
        rules += _rules(tinycss2.parse_stylesheet(css, skip_comments=True), always=True)
    return rules


def _rules(nodes: Iterable[Node], always: bool) -> Iterator[_Rule]:
    for rule in nodes:
        if rule.type in ("qualified-rule", "at-rule") and rule.content:
            within = tinycss2.parse_blocks_contents(rule.content)
            if rule.type == "qualified-rule" and (style := _declarations(within)):
                yield from ((one.strip(), style, always) for one in _text(rule.prelude).split(","))
            is_open = rule.type == "at-rule" and (
                rule.lower_at_keyword == "layer" or _text(rule.prelude) in _EVERY_SCREEN
            )
            yield from _rules(within, always and is_open)


def _declarations(nodes: Iterable[Node]) -> Style:
    declared = [node for node in nodes if node.type == "declaration"]
    return {
        node.lower_name: _text(node.value).lower()
        for node in sorted(declared, key=lambda node: node.important)
        if node.lower_name in _RELEVANT_PROPERTIES
    }


@lru_cache(1_000)
def _inline(style: str) -> Style:
    with suppress(RecursionError):
        return _declarations(tinycss2.parse_blocks_contents(style, skip_comments=True))
    return {}


def _text(tokens: Iterable[Node]) -> str:
    return str(tinycss2.serialize(tokens)).strip()


def keep_visible(root: HtmlElement) -> None:
    """Take out what is hidden or struck out, and footnote marks. Changes the tree in place."""
    sheet = page_styles(root)
    lxml.etree.strip_elements(root, "style", "svg", with_tail=False)
    prose = prose_length(root)
    waiting = root.xpath("//body/*") or list(root.iterchildren("*"))
    while waiting:
        element = waiting.pop()
        style = style_of(element, sheet)
        if is_struck(element, style):
            remove_hidden(element)
        elif is_hidden(element, style) and not holds_article(element, prose):
            _show_twins(element)
            remove_hidden(element)
        else:
            if element.tag == "span" and style.get("vertical-align") == "super":
                element.tag = "sup"
            waiting += element.iterchildren("*")
    for box in root.xpath(_LEADING_BOXES):
        mark = tick_boxes.UNTICKED if box.get("checked") is None else tick_boxes.TICKED
        box.tail = f"{mark} {box.tail or ''}"
    for link in root.xpath(".//a[not(ancestor::a)]"):
        if _is_note_link(link):
            remove_hidden(link)
    for raised in root.xpath(".//sup[not(ancestor::sup)]"):
        written = _superscript_text(raised)
        raised.clear(keep_tail=True)
        raised.text = written


def prose_length(element: HtmlElement) -> int:
    return sum(len(paragraph.text_content()) for paragraph in element.iter("p"))


def holds_article(element: HtmlElement, page_prose: int) -> bool:
    """Return whether the element holds most of the page's prose.

    Such an element is kept even if hidden: many sites hide the article until a script shows it.
    """
    return element.tag != "p" and prose_length(element) > MOST_OF_THE_PAGE * page_prose


def remove_hidden(element: HtmlElement) -> None:
    """Empty the element but keep its place, so that paragraph breaks and table columns survive."""
    spans = {name: element.get(name, "") for name in ("colspan", "rowspan")}
    element.clear(keep_tail=True)
    element.attrib.update({name: span for name, span in spans.items() if span.isdecimal()})


def _show_twins(hidden: HtmlElement) -> None:
    """Drop aria-hidden from the spans beside a hidden element.

    Words for screen readers often stand beside a visible twin, which must be kept in their place.
    """
    for twin in (hidden.getprevious(), hidden.getnext()):
        if twin is not None and twin.tag == "span":
            twin.attrib.pop("aria-hidden", None)


def _is_note_link(link: HtmlElement) -> bool:
    mark = link.text_content().strip()
    if not _NOTE_MARK.fullmatch(mark):
        return False
    is_raised = link.getparent().tag == "sup" or link.find(".//sup") is not None
    # "See table <a>2</a>" is part of its sentence; "24<a>2</a>" is not.
    is_attached = bool(text_before(link)[-1:].strip()) and link.get("href", "").startswith("#")
    is_named = _NOTE_CLASS.search(f"{link.get('class')} {link.get('role')} {link.get('rel')}")
    return is_raised or is_attached or bool(is_named) or mark.startswith("[")


def _superscript_text(raised: HtmlElement) -> str:
    """Return a superscript as plain text, written so that its digits do not join a figure."""
    words: str = raised.text_content()
    mark, before, after = words.strip(), text_before(raised), (raised.tail or "")[:3]
    is_note = _NOTE_CLASS.search(f"{raised.get('class')} {raised.get('id')}")
    if _EXPONENT.fullmatch(mark) and not is_note:
        if after[:1] in ("/", "⁄") and next(raised.itersiblings(), raised).tag == "sub":
            return f" {mark}"
        if _PRICE.search(before) and len(mark) == 2:
            return f".{mark}"
        if mark != "1" and _POWER_BASE.search(before):
            return f"^{mark}"
        is_unit = _UNIT.search(before) and not _MILLIONS.search(before)
        if is_unit and mark != "1" and mark.lstrip("-−–") in ("1", "2", "3"):
            return mark.translate(_RAISED)
        if not before[-1:].strip() and _ELEMENT_SYMBOL.match(after):
            return mark
    if mark.isalpha() and after[:1].isalpha():  # As in McDonald.
        return words
    return "" if is_note or _NOTE_MARK.fullmatch(mark) else words


def text_before(element: HtmlElement) -> str:
    """Return the last 20 characters that precede the element within its parent."""
    previous = element.getprevious()
    if previous is None:
        return str(element.getparent().text or "")[-20:]
    return str(previous.tail or "".join(previous.xpath(".//text()")))[-20:]
