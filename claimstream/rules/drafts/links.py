"""The links that a draft's text spells out, in Markdown or as bare addresses."""

import re
from collections.abc import Sequence

from claimstream import limits
from claimstream.schemas.fields import is_web_url
from claimstream.schemas.locators import Link

_ADDRESS = r"https?://(?:[^\s<>()\[\]]|\([^\s()]*\))++"
_LINK = re.compile(
    rf"(?P<opening>\[)(?P<words>[^\[\]]{{1,500}})\]\((?P<url>{_ADDRESS})(?: \"[^\"]*\")?\)"
    rf"|(?P<bare> ?[(<]{_ADDRESS}[)>]|{_ADDRESS})"
)
_AFTER_AN_ADDRESS = ".,;:!?\"'”’"


def links_in(text: str, known: Sequence[Link] = ()) -> list[Link]:
    """Return the known links and the text's own, in order. A bare address is of the word before."""
    found = list(known)
    for match in _LINK.finditer(text):
        url = match["url"] or re.sub(r"^ ?[(<](.*).$", r"\1", match[0]).rstrip(_AFTER_AN_ADDRESS)
        last = len(text[max(match.start() - 20, 0) : match.start()].rstrip())
        last += max(match.start() - 20, 0)
        start, end = match.span("words") if match["url"] else (max(last - 1, 0), last)
        if is_web_url(url) and len(url) <= limits.URL_CHARACTERS:
            found.append(Link(start=start, end=end, url=url))
    return sorted(found, key=lambda link: link.start)


def without_addresses(text: str) -> str:
    """Blank out the links' marks and addresses, which are no claim. Offsets stay as they are."""

    def blanked(match: re.Match[str]) -> str:
        if match["url"]:
            return f" {match['words']}".ljust(len(match[0]))
        return match[0][len(match[0].rstrip(_AFTER_AN_ADDRESS)) :].rjust(len(match[0]))

    return _LINK.sub(blanked, text)
