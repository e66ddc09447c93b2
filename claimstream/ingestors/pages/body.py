"""Finds the text of a page's article, with trafilatura, without its notices and adverts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container
from itertools import islice, takewhile

import lxml.etree
import trafilatura
from lxml.html import HtmlElement
from trafilatura.settings import Document
from trafilatura.xml import xmltotxt

from claimstream.ingestors.pages.markup import (
    BLOCKS,
    HEADINGS,
    as_paragraphs,
    heading_marks,
    xml_safe,
)
from claimstream.ingestors.pages.tables import label_rows
from claimstream.ingestors.pages.visibility import (
    holds_article,
    keep_visible,
    prose_length,
    remove_hidden,
    text_before,
)
from claimstream.schemas.fields import storable

LONGEST_NOTICE = 4000

_BOXES = ("div", "section", "aside", "dialog", "form", "p", "span")
_CONSENT_NAME = re.compile(r"consent|cookie|gdpr|onetrust|didomi|sp_message|qc-cmp|dialog", re.I)
_CONSENT_TOPIC = re.compile(
    r"cookie|privacy|partners|vendors|consent|personal (?:data|information)|advert|\bads\b|"
    r"your (?:device|choices?|preferences|settings|experience)|legitimate interest|accept|reject",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\b(?:we|our|you|your|this (?:web)?site)\b", re.IGNORECASE)
# Matches a site speaking for itself ("we use cookies"), which a news report would only quote.
_NOTICE = re.compile(
    r"""(?:^|[.!?]\s)(?:(?:to|with|by|like)\b[^.“"]{0,100},\s)?
        (?: we\ and\ our\b[^.]{0,40}\b(?:partners|vendors)\b[^.]{0,120}
                \b(?:cookies|device|personal\ data)
          | (?:we|(?:this|our)\ (?:web)?site)\ (?:\w+\ ){0,3}(?:uses?|stores?|sets?|places?)\b
                [^.]{0,40}\bcookies
          | by\ (?:clicking|continuing|using)\b[^.]{0,120}\bcookies)""",
    re.IGNORECASE | re.VERBOSE,
)
_REPORTED = re.compile(r'^[“"‘]|\b(?:said|says|told|wrote)\b')
_ADVERT_NAME = re.compile(r"(?:^|\s)(?:ads?|advert|advertisement)(?:\s|$)", re.IGNORECASE)
_ADVERT_SLOT = re.compile(r"(?<![a-z])(?:ads?|advert[a-z]*)(?![a-z])", re.IGNORECASE)
_ADVERT_LABEL = re.compile(
    r"\W*+(?:advertisement\W*+)?(?:(?:article|story) continues\b.{0,30})?\W*", re.IGNORECASE
)

LITTLE_TEXT = 250
"""With fewer characters than this, extraction is tried again with looser rules."""
HEADING_WORDS = 12
PARAGRAPH = 60
"""The fewest characters in a paragraph that is evidence of where the article is."""

_SENTENCE_END = re.compile(r"[.!?。][\"'”’)]*$")
_NEUTRAL = "u"
"""A tag whose text trafilatura always keeps in its place."""
_OUTSIDE = ("article", "blockquote", "aside", "nav", "footer", "header", "figure", "form")
_HOLDS_TEXT = ("p", "li", "dd", "dt", "td", "th", "blockquote", "h2", "h3", "h4", "h5", "h6")
_BODY_NAME = re.compile(r"(?:article|story|entry|post)[-_]*(?:body|content|text)", re.IGNORECASE)
_BESIDE_ARTICLE = re.compile(r"comment|related|teaser|promo|sidebar|recommend|footer|bio\b", re.I)


def remove_notices(root: HtmlElement) -> None:
    prose = prose_length(root)
    around_article = {
        holder
        for mark in root.iter("h1", "article", "main")
        for holder in (mark, *mark.iterancestors())
    }
    for box in list(root.iter(*_BOXES)):
        if box not in around_article and _is_named_notice(box) and not holds_article(box, prose):
            _remove_marking_adverts(box, is_advert(box))
    for block in list(root.iter(*_BOXES)):
        words = " ".join((block.text or "").split())[:LONGEST_NOTICE]
        if block in around_article or not words:
            continue
        if len(block) == 0 and len(words) > 10 and _ADVERT_LABEL.fullmatch(words[:80]):
            _remove_marking_adverts(block, was_advert=True)
        elif _NOTICE.search(_text(block) if block.tag == "p" else words) and _is_unquoted(block):
            remove_hidden(_whole_notice(block, around_article))


def is_advert(box: HtmlElement) -> bool:
    """Return whether the element is an advert, or the emptied place of a removed one."""
    return bool(_ADVERT_SLOT.search(f"{box.get('class')} {box.get('id')}"))


def _remove_marking_adverts(box: HtmlElement, was_advert: bool) -> None:
    remove_hidden(box)
    if was_advert:
        box.set("class", "ad")


def _is_named_notice(box: HtmlElement) -> bool:
    if _ADVERT_NAME.search(box.get("class", "")):
        return True
    names = " ".join(box.get(name, "") for name in ("id", "class", "role", "aria-label"))
    # A report on consent may have the word in its markup too, but does not address its reader.
    text = _text(box) if _CONSENT_NAME.search(names) else ""
    return bool(_CONSENT_TOPIC.search(text) and (_ADDRESS.search(text) or "cookie" in text.lower()))


def _is_unquoted(block: HtmlElement) -> bool:
    is_in_quote = next(block.iterancestors("blockquote"), None) is not None
    return not is_in_quote and not _REPORTED.search(_text(block))


def _whole_notice(block: HtmlElement, around_article: set[HtmlElement]) -> HtmlElement:
    """Return the widest container of the block whose text is mostly about consent."""
    for box in block.iterancestors():
        if box in around_article or box.tag == "body" or len(_text(box)) > LONGEST_NOTICE:
            break
        lines = [line for piece in box.itertext() if len(line := piece.strip()) > 40]
        on_consent = [
            line for line in lines if _CONSENT_TOPIC.search(line) and _ADDRESS.search(line)
        ]
        if 3 * len(on_consent) < 2 * len(lines):
            break
        block = box
    return block


def _text(element: HtmlElement) -> str:
    """Return the start of the element's text, to avoid reading a long page once per container."""
    pieces, length = [], 0
    for piece in element.itertext():
        pieces.append(piece)
        if (length := length + len(piece.strip()) + 1) > LONGEST_NOTICE + 100:
            break
    return " ".join("".join(pieces).split())


def article_text(html: str, title: str) -> str:
    """Return the page's article, with "#" before headings and "-" before list items and rows."""
    root = trafilatura.load_html(xml_safe(html))
    if root is None:
        return ""
    keep_visible(root)
    remove_notices(root)
    label_rows(root)
    _keep_sentences_whole(root)
    for header in root.xpath(".//section/header[count(*) = 1][h2 or h3 or h4]"):
        header.tag = "div"  # trafilatura drops every <header>, and so the section's heading.
    text = _extract(root, title, favor_precision=True)
    if len(text) < LITTLE_TEXT:
        text = max(text, _extract(root, title, favor_precision=False), key=len)
    if _join_parts(root, text):
        text = max(text, _extract(root, title, favor_precision=True), key=len)
    return text


def _extract(root: HtmlElement, title: str, *, favor_precision: bool) -> str:
    found = trafilatura.bare_extraction(
        root, include_comments=False, favor_precision=favor_precision
    )
    if not isinstance(found, Document):
        return ""
    body = found.body
    for cell in body.iter("cell"):
        cell.tag = "p"
    lxml.etree.strip_tags(body, "table", "row")
    _mark_headings(body, title)
    text = unicodedata.normalize("NFC", xmltotxt(body, include_formatting=False))
    return storable(as_paragraphs(text.split("\n")))


def _mark_headings(body: HtmlElement, title: str) -> None:
    """Put Markdown's marks on the section headings.

    The headline gets none, because it is the title already. Nor does a long summary that is styled
    as a heading.
    """
    opening = set(takewhile(lambda block: block.tag == "head", body))
    for heading in body.xpath(".//head[not(ancestor::item)]"):
        words, level = _words(heading), heading.get("rend")
        is_headline = words in title and (level == "h1" or heading is body[0])
        is_summary = heading in opening and len(words.split()) > HEADING_WORDS
        if words and not is_headline and not is_summary:
            heading.clear(keep_tail=True)
            heading.text = heading_marks(level) + words


def _keep_sentences_whole(root: HtmlElement) -> None:
    """Rewrite the markup that would make trafilatura drop words.

    It drops a <time>, a sentence that is mostly a link, and the text after an empty tag.
    """
    kept = [
        element
        for element in root.iterdescendants("time", "button", "span")
        if _is_in_sentence(element)
    ]
    for block in filter(_is_linked_sentence, root.iter("p", "li", "div")):
        kept += block.iter("a")
    for element in kept:
        element.tag = _NEUTRAL
    for element in list(root.iterdescendants(*BLOCKS, "b", "strong", "em", "i", "q", "span")):
        if (element.tail or "").strip() and element.tag != "br":
            is_gap = element.tag in BLOCKS and not _words(element)
            holder = element.makeelement("br" if is_gap else _NEUTRAL)
            holder.tail, element.tail = element.tail, None
            element.addnext(holder)


def _is_in_sentence(element: HtmlElement) -> bool:
    before, after = text_before(element).strip(), (element.tail or "").strip()
    if element.tag == "time":
        return bool(before and after) or next(element.iterancestors(*_HOLDS_TEXT), None) is not None
    # An element that is long, or has children, is a pop-up card and not part of the sentence.
    is_phrase = len(element) == 0 and len(element.text or "") < PARAGRAPH
    return is_phrase and element.getparent().tag == "p" and before[-1:].isalnum() and bool(after)


def _is_linked_sentence(block: HtmlElement) -> bool:
    """Return whether the block is a sentence with links in it, rather than a linked headline.

    A sentence has a full stop, or unlinked words that are more than a label such as "Read more:".
    """
    if next(block.iterdescendants("p", "li", "div"), None) is not None:
        return False
    words, linked = _words(block), [_words(link) for link in block.iter("a")]
    if not linked:
        return False
    opening = words[: words.find(next(filter(None, linked), ""))].rstrip()
    is_closed = bool(_SENTENCE_END.search(words[-5:]))
    if len(words) - sum(map(len, linked)) > 3:
        has_clause = len(opening.split()) > 2
        if opening.endswith(":"):
            return is_closed and has_clause
        return is_closed or (has_clause and block.tag == "p")
    return (
        is_closed
        and block.tag == "p"
        and len(words.split()) > 5
        and not words.endswith(("?", "!", ".."))
    )


def _join_parts(root: HtmlElement, text: str) -> bool:
    """Wrap the parts of an article that adverts divide in one body, if `text` misses any.

    Return whether the tree was changed.
    """
    extracted = set(text.split("\n\n"))
    taken: Counter[HtmlElement] = Counter()
    omitted: Counter[HtmlElement] = Counter()
    for paragraph in root.iterdescendants("p"):
        if len(words := _words(paragraph)) >= PARAGRAPH:
            (taken if words in extracted else omitted)[paragraph.getparent()] += len(words)
    if not taken:
        return False
    ((main, _),) = taken.most_common(1)
    lineage = {holder: depth for depth, holder in enumerate([main, *main.iterancestors()])}
    branches = {part: _branch(part, lineage) for part in omitted if part not in taken}
    missed = [
        branch
        for part, branch in branches.items()
        if branch is not None and (_is_alike(part, main) or _resumes(branch, lineage))
    ]
    if not missed:
        return False
    common = max((branch.getparent() for branch in missed), key=lineage.__getitem__)
    parts = {*lineage, *missed}
    places = [place for place, child in enumerate(common) if child in parts]
    run = common[places[0] : places[-1] + 1]
    # A second headline starts another article.
    if any(child.find(".//h1") is not None or child.tag == "h1" for child in run[1:]):
        return False
    whole = common.makeelement("div", itemprop="articleBody")
    run[0].addprevious(whole)
    whole.extend(run)
    return True


def _is_alike(part: HtmlElement, main: HtmlElement) -> bool:
    """Return whether two containers are of the same kind, judging by their tags and names.

    Numbering, as in "story-body story-body--2" or "part-2", is ignored.
    """

    def names(box: HtmlElement) -> set[str]:
        named = box.get("class") or box.get("itemprop") or box.get("id") or ""
        return {name.rstrip("0123456789-_") for name in named.split()} or {""}

    main_names, part_names = names(main), names(part)
    is_body = any(map(_BODY_NAME.search, main_names)) and any(map(_BODY_NAME.search, part_names))
    return is_body or (
        part.tag == main.tag and (main_names <= part_names or part_names <= main_names)
    )


def _resumes(branch: HtmlElement, lineage: Container[HtmlElement]) -> bool:
    """Return whether the branch follows the article after one advert and opens with a paragraph."""
    above = list(islice(branch.itersiblings(preceding=True), 2))
    if len(above) < 2 or not is_advert(above[0]) or above[1] not in lineage:
        return False
    return bool(next(branch.iter("p", "li", *HEADINGS)).tag == "p")


def _branch(part: HtmlElement, lineage: Container[HtmlElement]) -> HtmlElement | None:
    """Return the widest container of `part` that does not also hold the article's main text.

    Return None if the part is in a sidebar, a comment or the like.
    """
    for box in (part, *part.iterancestors()):
        names = f"{box.get('class')} {box.get('id')}"
        if box in lineage or box.tag in _OUTSIDE or _BESIDE_ARTICLE.search(names):
            break
        if box.getparent() in lineage:
            return box
    return None


def _words(element: HtmlElement) -> str:
    return " ".join("".join(element.itertext()).split())
