"""Parses RSS, Atom and JSON feeds, and OPML lists of feeds."""

import calendar
import html
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import feedparser

from claimstream.errors import BadInput
from claimstream.identity import digest, page_key
from claimstream.ingestors.dates import stated_date
from claimstream.ingestors.markup import as_title, html_to_text, is_cut_off, web_link
from claimstream.schemas.documents import Entry
from claimstream.schemas.fields import storable

TEASER_WORDS = 100
OPENING_WORDS = 12

_OUTLINE = re.compile(r"""<outline\b((?:"[^"]*"|'[^']*'|[^'">])*)>""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&#?\w+;")


def parse_xml_feed(text: str, url: str | None) -> tuple[str, list[Entry]]:
    """Return the feed's title and entries, with whatever can be recovered from broken XML."""
    headers = {"content-type": "application/xml; charset=utf-8"}
    # A stream, because feedparser would open a string that looks like a URL or a path.
    feed = feedparser.parse(io.BytesIO(text.lstrip().encode()), response_headers=headers)
    if not feed.entries and (feed.bozo or not feed.get("version")):
        raise BadInput(f"it is not a readable feed ({feed.get('bozo_exception', 'no entries')})")
    base = url or feed.feed.get("link")
    title = as_title(_plain(feed.feed.get("title_detail")))
    return title, [_xml_entry(item, base) for item in feed.entries]


def parse_json_feed(feed: Mapping[str, Any], url: str | None) -> tuple[str, list[Entry]]:
    base = url or web_link(feed.get("home_page_url"), None)
    items = [item for item in feed["items"] if isinstance(item, dict)]
    return as_title(_string(feed, "title")), [_json_entry(item, base) for item in items]


def parse_opml(text: str) -> list[Entry]:
    """The listed feeds. Exports are often not well-formed, so no XML parser is used."""
    feeds = []
    for outline in _OUTLINE.findall(re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)):
        attributes = {
            name.lower(): _ENTITY.sub(lambda entity: html.unescape(entity[0]), double or single)
            for name, double, single in _ATTRIBUTE.findall(outline)
        }
        if url := attributes.get("xmlurl", "").strip():
            title = attributes.get("title") or attributes.get("text", "")
            feeds.append(Entry(title=as_title(title), url=url))
    return feeds


def with_ids(feed: str, entries: Sequence[Entry]) -> list[Entry]:
    """Give each entry a lasting id: from its own id, else its link, else its text.

    An id or link that several entries share cannot tell them apart, and is passed over.
    """
    choices = [(entry.id, page_key(entry.url), fingerprint(entry)) for entry in entries]
    uses = Counter((kind, key) for keys in choices for kind, key in enumerate(keys))
    keys = [
        next((key for kind, key in enumerate(keys) if key and uses[kind, key] == 1), keys[-1])
        for keys in choices
    ]
    return [
        entry.model_copy(update={"id": digest("entry", feed, key)})
        for entry, key in zip(entries, keys, strict=True)
    ]


def fingerprint(entry: Entry) -> str:
    """Stays the same when a feed merely gives an entry a new id."""
    return digest(entry.title, entry.text, page_key(entry.url) if entry.partial else None)


def _xml_entry(item: Any, base: str | None) -> Entry:
    content = max((_plain(part) for part in item.get("content", [])), key=len, default="")
    # Read from a plain dict: feedparser warns when `updated` falls back on `published`.
    fields = dict(item)
    moment = fields.get("published_parsed") or fields.get("updated_parsed")
    published_at = None
    if moment and 1 < moment.tm_year < 9999:
        published_at = datetime.fromtimestamp(calendar.timegm(moment), UTC)
    return _entry(
        item.get("id"),
        _plain(item.get("title_detail")),
        web_link(item.get("link"), base),
        published_at,
        content,
        _plain(item.get("summary_detail")),
    )


def _json_entry(item: Mapping[str, Any], base: str | None) -> Entry:
    return _entry(
        str(item["id"]) if item.get("id") else None,
        _string(item, "title"),
        web_link(item.get("url") or item.get("external_url"), base),
        stated_date(item.get("date_published") or item.get("date_modified")),
        html_to_text(_string(item, "content_html")) or _string(item, "content_text").strip(),
        _string(item, "summary").strip(),
    )


def _entry(
    own_id: str | None,
    title: str,
    url: str | None,
    published_at: datetime | None,
    content: str,
    summary: str,
) -> Entry:
    text = storable(content or summary)
    is_teaser = not content and len(text.split()) < TEASER_WORDS
    return Entry(
        id=own_id and storable(own_id),
        title=as_title(title or " ".join(text.split()[:OPENING_WORDS])),
        url=url,
        published_at=published_at,
        text=text,
        partial=is_teaser or is_cut_off(text),
    )


def _plain(detail: Mapping[str, str] | None) -> str:
    if not detail:
        return ""
    return html_to_text(detail["value"]) if "html" in detail["type"] else detail["value"].strip()


def _string(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""
