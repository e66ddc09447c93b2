"""Takes consent notices and adverts out of a page, before they can be taken for its article."""

import re

from lxml.html import HtmlElement

from claimstream.ingestors.visible import holds_article, prose_length, remove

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
            remove(_whole_notice(block, around_article))


def is_advert(box: HtmlElement) -> bool:
    """Return whether the element is an advert, or the emptied place of a removed one."""
    return bool(_ADVERT_SLOT.search(f"{box.get('class')} {box.get('id')}"))


def _remove_marking_adverts(box: HtmlElement, was_advert: bool) -> None:
    remove(box)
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
