"""Parses RSS, Atom and JSON feeds, with their episodes, and gives their entries lasting ids."""

import calendar
import html
import io
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import feedparser
import lxml.etree

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.identity import digest, page_key, source_of
from claimstream.ingestors.pages.markup import as_title, html_to_text, is_cut_off, web_link
from claimstream.schemas.documents import Entry
from claimstream.schemas.fields import storable
from claimstream.text.dates import stated_date

# Transcript formats in order of preference: those with times and speakers come first.
_TYPES = (
    "text/vtt", "application/json", "application/x-subrip", "application/srt", "text/srt",
    "text/html",
)  # fmt: skip

TEASER_WORDS = 100
OPENING_WORDS = 12

_OWN_LINK_RELATIONS = ("related", "via", "self")
_ENTRY = re.compile(r"<(?:\w{1,20}:)?(?:item|entry)[\s/>]")
_REFERENCES = re.compile(r"(?:&#(?:\d{5,}|[xX][\da-fA-F]{4,});?)+")
_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*+\n){2,}+")
_TOMBSTONE = re.compile(r"""<\w{1,20}:deleted-entry\s[^<>]*?\bref=(["'])([^<\n]*?)\1""")


def with_episodes(
    entries: Sequence[Entry], items: Sequence[Mapping[str, Any]], text: str, base: str | None
) -> list[Entry]:
    """Return the entries with the addresses of their recordings and transcripts added.

    `items` are feedparser's versions of the same entries, and `text` is the feed's XML.
    """
    transcripts = _transcripts(text, base) if ":transcript" in text else {}
    found = []
    for entry, item in zip(entries, items, strict=True):
        recording = recording_among(item.get("enclosures"), base)
        transcript = transcripts.get(item.get("id") or recording or "")
        if recording or transcript:
            entry = entry.model_copy()
            entry.recording_url, entry.transcript_url = recording, transcript
        found.append(entry)
    return found


def recording_among(enclosures: object, base: str | None) -> str | None:
    """Return the address of the first audio or video in a feed's enclosures or attachments."""
    for enclosure in enclosures if isinstance(enclosures, list) else []:
        kind = (
            str(enclosure.get("type") or enclosure.get("mime_type"))
            if isinstance(enclosure, dict)
            else ""
        )
        if kind.startswith(("audio/", "video/")):
            return web_link(enclosure.get("href") or enclosure.get("url"), base)
    return None


def _transcripts(text: str, base: str | None) -> dict[str, str | None]:
    """Return the address of each item's best transcript, keyed by its id and its enclosure.

    The XML is parsed again here, because feedparser keeps only an item's last transcript.
    """
    parser = lxml.etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    root = lxml.etree.fromstring(text.encode(), parser)
    if root is None:
        return {}
    language = _primary_language(root.findtext("channel/language") or "")
    found: dict[str, str | None] = {}
    for item in root.iter("{*}item", "{*}entry"):
        offered = [tag for tag in item if str(tag.tag).endswith(("}transcript", ":transcript"))]
        # A transcript in another language is a translation, and not what was said.
        own = [
            tag for tag in offered if _primary_language(tag.get("language", "")) in ("", language)
        ]
        if best := sorted(own if language else offered, key=_rank)[:1]:
            names = [*item.xpath("guid/text()|*[local-name()='id']/text()|enclosure/@url")]
            found |= {name.strip(): web_link(best[0].get("url"), base) for name in names}
    return found


def _primary_language(language: str) -> str:
    return language.strip().lower().partition("-")[0]


def _rank(tag: Any) -> int:
    kind = tag.get("type", "").lower()
    return _TYPES.index(kind) if kind in _TYPES else len(_TYPES)


def parse_xml_feed(text: str, url: str | None) -> tuple[str, list[Entry]]:
    """Return the feed's title and entries, with whatever can be recovered from broken XML."""
    _allow_parsing(len(text), len(_ENTRY.findall(text)))
    # feedparser's time grows with the square of a run of blank lines.
    text = _BLANK_LINES.sub("\n\n", _REFERENCES.sub(_mended, text)).lstrip()
    headers = {"content-type": "application/xml; charset=utf-8"}
    # Pass a stream, because feedparser would open a string that looks like a URL or a path.
    feed = feedparser.parse(
        io.BytesIO(text.encode()),
        response_headers=headers,
        # Only text is kept, and sanitising would take away the styles that hide or strike it.
        sanitize_html=False,
    )
    if not feed.entries and (feed.bozo or not feed.get("version")):
        raise BadInput(f"it is not a readable feed ({feed.get('bozo_exception', 'no entries')})")
    base = url or feed.feed.get("link")
    title = as_title(_plain(feed.feed.get("title_detail")))
    # feedparser takes an id for a link where there is none, but an id need not be an address.
    site = None if feed.feed.get("guidislink") else source_of(feed.feed.get("link"))
    entries = [_xml_entry(item, base, site) for item in feed.entries]
    return title, with_episodes(entries, feed.entries, text, base)


def parse_json_feed(feed: Mapping[str, Any], url: str | None, size: int) -> tuple[str, list[Entry]]:
    base = url or web_link(feed.get("home_page_url"), None)
    items = [item for item in feed["items"] if isinstance(item, dict)]
    _allow_parsing(size, len(items))
    return as_title(_string(feed, "title")), [_json_entry(item, base) for item in items]


def _mended(references: re.Match[str]) -> str:
    """Repair numeric character references, on which feedparser fails if they are invalid.

    The two surrogate halves of an emoji are joined, and any other invalid number becomes U+FFFD.
    """
    codes = [reference.rstrip(";").lower() for reference in references[0].split("&#")[1:]]
    numbers = [int(code[1:20], 16) if code[0] == "x" else int(code[:20]) for code in codes]
    text = "".join(chr(number) if number <= 0x10FFFF else "\ufffd" for number in numbers)
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(f"&#{ord(character)};" for character in whole)


def _allow_parsing(size: int, entries: int) -> None:
    if entries > limits.FEED_ENTRIES:
        raise BadInput(f"it has more than {limits.FEED_ENTRIES:,} entries")
    isolation.allow_for(size, entries)


def deleted_ids(text: str) -> list[str]:
    """Return the ids of the entries that an Atom feed says it has taken down (RFC 6721)."""
    return [storable(html.unescape(ref)) for _, ref in _TOMBSTONE.findall(text)]


def shared_keys(entries: Sequence[Entry]) -> set[str]:
    """Return which of "id" and "link" the feed reuses for entries that differ."""
    distinct = {fingerprint(entry): entry for entry in entries}.values()
    uses = Counter(pair for entry in distinct for pair in _keys(entry).items() if pair[1])
    return {kind for (kind, _), count in uses.items() if count > 1}


def with_ids(feed: str, entries: Sequence[Entry], untrusted: Collection[str]) -> list[Entry]:
    """Give each entry a lasting id: from its own id, else its link, else its text."""

    def key(entry: Entry) -> str:
        usable = (key for kind, key in _keys(entry).items() if key and kind not in untrusted)
        return next(usable, digest(entry.title, entry.text))

    identified = [entry.model_copy() for entry in entries]
    for entry in identified:
        entry.id = digest("entry", feed, key(entry))
    return identified


def fingerprint(entry: Entry) -> str:
    """Return a hash of the entry's content, which stays the same if only its id changes."""
    if entry.transcript_url:
        # A transcript is often added hours after its episode, and must count as a change.
        return digest(entry.title, entry.text, page_key(entry.transcript_url))
    if not entry.partial:
        return digest(entry.title, entry.text, None)
    # Behind an unchanged teaser, only this date tells of a correction.
    updated = [entry.updated_at.isoformat()] if entry.updated_at else []
    return digest(entry.title, entry.text, page_key(entry.url), *updated)


def by_fingerprint(entries: Sequence[Entry]) -> dict[str, Entry]:
    """Index the entries by fingerprint. The same text at two sources counts as two entries."""
    found: dict[str, Entry] = {}
    for entry in entries:
        key, source = fingerprint(entry), source_of(entry.url)
        elsewhere = key in found and source_of(found[key].url) != source
        found.setdefault(digest(key, source) if elsewhere else key, entry)
    return found


def _keys(entry: Entry) -> dict[str, str | None]:
    return {"id": entry.id, "link": page_key(entry.url)}


def _xml_entry(item: Any, base: str | None, site: str | None) -> Entry:
    versions = (_plain(part, with_marks=True) for part in item.get("content", []))
    content = max(versions, key=len, default="")
    link = web_link(item.get("link"), base)
    # Read from a plain dict: feedparser warns when `updated` falls back on `published`.
    fields = dict(item)
    published, updated = (_date(fields, name, link or base) for name in ("published", "updated"))
    entry = _entry(
        item.get("id"),
        _plain(item.get("title_detail")),
        link,
        published or updated,
        content,
        _plain(item.get("summary_detail"), with_marks=True),
    )
    own_links = [
        link.get("href") for link in item.get("links", []) if link.get("rel") in _OWN_LINK_RELATIONS
    ]
    permalink = _on_site(site, [entry.url, *own_links, item.get("id")], base)
    # Many sites put a teaser or a caption where the whole text belongs. An untitled post is whole.
    brief = site and entry.url and item.get("title") and len(entry.text.split()) < TEASER_WORDS
    partial = entry.partial or bool(brief and permalink in (None, entry.url))
    entry.updated_at = updated if published and updated != published else None
    if permalink and not partial:
        # A comment on someone else's story is the commenter's text, not that publisher's.
        entry.url = permalink
    entry.partial = partial
    return entry


def _date(fields: Mapping[str, Any], name: str, link: str | None) -> datetime | None:
    """Return the entry's date called `name` in UTC, preferring our own parser to feedparser's.

    feedparser reads some dates that we cannot, but takes most time zones' names for UTC.
    """
    country = (source_of(link) or "").rpartition(".")[2]
    if stated := stated_date(fields.get(name), country):
        return stated.astimezone(UTC).replace(microsecond=0)
    moment = fields.get(f"{name}_parsed")
    if moment and 1 < moment.tm_year < 9999:
        return datetime.fromtimestamp(calendar.timegm(moment), UTC)
    return None


def _on_site(site: str | None, links: Sequence[object], base: str | None) -> str | None:
    urls = (web_link(link, base) for link in links if str(link).startswith(("http", "/")))
    return next((url for url in urls if site and source_of(url) == site), None)


def _json_entry(item: Mapping[str, Any], base: str | None) -> Entry:
    entry = _entry(
        str(item["id"]) if item.get("id") else None,
        _string(item, "title"),
        web_link(item.get("url") or item.get("external_url"), base),
        stated_date(item.get("date_published") or item.get("date_modified")),
        html_to_text(_string(item, "content_html"), with_marks=True)
        or _string(item, "content_text").strip(),
        _string(item, "summary").strip(),
    )
    entry.updated_at = stated_date(item.get("date_modified"))
    entry.recording_url = recording_among(item.get("attachments"), base)
    return entry


def _entry(
    own_id: str | None,
    title: str,
    url: str | None,
    published_at: datetime | None,
    content: str,
    summary: str,
) -> Entry:
    text = storable(max(content, summary, key=len))
    is_teaser = not content and len(text.split()) < TEASER_WORDS
    return Entry(
        id=own_id and storable(own_id),
        title=as_title(title or " ".join(text.lstrip("# ").split()[:OPENING_WORDS])),
        url=url,
        published_at=published_at,
        text=text,
        partial=is_teaser or is_cut_off(text),
    )


def _plain(detail: Mapping[str, str] | None, *, with_marks: bool = False) -> str:
    if not detail:
        return ""
    if "html" in detail["type"]:
        return html_to_text(detail["value"], with_marks=with_marks)
    return detail["value"].strip()


def _string(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""
