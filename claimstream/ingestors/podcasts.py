"""Finds each episode's recording and transcript in a feed."""

from collections.abc import Mapping, Sequence
from typing import Any

import lxml.etree

from claimstream.ingestors.markup import web_link
from claimstream.schemas.documents import Entry

# Those with times and speakers first.
_TYPES = ("text/vtt", "application/json", "application/x-subrip", "application/srt", "text/srt")


def with_episodes(
    entries: Sequence[Entry], items: Sequence[Mapping[str, Any]], text: str, base: str | None
) -> list[Entry]:
    """`items` are feedparser's, for the same entries of the feed whose XML is `text`."""
    transcripts = _transcripts(text, base) if ":transcript" in text else {}
    found = []
    for entry, item in zip(entries, items, strict=True):
        recording = recording_among(item.get("enclosures"), base)
        transcript = transcripts.get(item.get("id") or recording or "")
        urls = {"recording_url": recording, "transcript_url": transcript}
        found.append(entry.model_copy(update=urls) if recording or transcript else entry)
    return found


def recording_among(enclosures: object, base: str | None) -> str | None:
    """Of RSS's and Atom's enclosures, or of a JSON feed's attachments."""
    for one in enclosures if isinstance(enclosures, list) else []:
        kind = str(one.get("type") or one.get("mime_type")) if isinstance(one, dict) else ""
        if kind.startswith(("audio/", "video/")):
            return web_link(one.get("href") or one.get("url"), base)
    return None


def _transcripts(text: str, base: str | None) -> dict[str, str | None]:
    """By an item's id, and by its enclosure. feedparser keeps only an item's last transcript."""
    parser = lxml.etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    root = lxml.etree.fromstring(text.encode(), parser)
    if root is None:
        return {}
    language = _primary(root.findtext("channel/language") or "")
    found: dict[str, str | None] = {}
    for item in root.iter("{*}item", "{*}entry"):
        offered = [tag for tag in item if str(tag.tag).endswith(("}transcript", ":transcript"))]
        # One in another language is a translation, and not what was said.
        own = [tag for tag in offered if _primary(tag.get("language", "")) in ("", language)]
        if best := sorted(own if language else offered, key=_rank)[:1]:
            names = [*item.xpath("guid/text()|*[local-name()='id']/text()|enclosure/@url")]
            found |= {name.strip(): web_link(best[0].get("url"), base) for name in names}
    return found


def _primary(language: str) -> str:
    return language.strip().lower().partition("-")[0]


def _rank(tag: Any) -> int:
    kind = tag.get("type", "").lower()
    return _TYPES.index(kind) if kind in _TYPES else len(_TYPES)
