"""Works out what a file or a download is, and parses it. It is run in `isolation`."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.identity import digest, feed_id, page_key
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.feeds import formats, opml
from claimstream.ingestors.media import captions, kinds
from claimstream.ingestors.pages import tick_boxes
from claimstream.ingestors.pages.article import parse_page
from claimstream.ingestors.pages.markup import as_title
from claimstream.ingestors.rows import claim_reviews, records, workbooks
from claimstream.schemas.checks import Claim
from claimstream.schemas.documents import Document, Entry, FactCheck, Shelf
from claimstream.schemas.fields import storable
from claimstream.text.dates import stated_date

Kind = Literal["feed", "list of feeds", "page", "text", "table", "transcript", kinds.Kind]

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx")
TEXT_SUFFIXES = (".txt", ".md")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf")

_ROOT_ELEMENT = re.compile(r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<!\w.*?>)[\s\]>]*+)*+<([\w:]+)", re.S)
# Struck-out words, comments, and marks that refer to a footnote.
_UNASSERTED_MARKDOWN = re.compile(
    r"(?<!~)~~(?![\s~])(?:[^~\n]|\n(?!\n))+~~|<(del|s|strike)>[^<]*</\1>|<!--[^<>]*-->"
    r"|(?<=\S)\[\^\w+\]"
)


@dataclass(frozen=True)
class Content:
    name: str
    kind: Kind
    entries: list[Entry]
    title: str = ""
    problems: list[str] = field(default_factory=list)
    """A message for each row that was left out."""
    fact_checks: list[records.Row[Document]] = field(default_factory=list)
    """The rows of a table that was read for the fact-checks shelf."""
    listed: list[Entry] = field(default_factory=list)
    """A feed's entries under the feed's own ids."""
    deleted: list[str] = field(default_factory=list)

    @property
    def is_one_text(self) -> bool:
        return self.kind not in ("feed", "list of feeds", "table")


def suffix_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def as_content(name: str, kind: Kind, entry: Entry, url: str | None) -> Content:
    """Wrap an entry that has no id or address of its own. The file's name is its default title."""
    file_name = Path(unquote(urlsplit(url).path) if url else name).name
    named = entry.model_copy()
    named.id = digest("page", page_key(url)) if url else digest("text", entry.text)
    named.title = as_title(entry.title or file_name.rpartition(".")[0] or file_name)
    named.url = url
    return Content(name, kind, [named])


def parse_bytes(
    name: str,
    data: bytes,
    url: str | None,
    shelf: Shelf | None,
    limit: int = limits.DOWNLOAD_BYTES,
) -> Content:
    """Parse a workbook, or decode and parse a text. `limit` caps a gzip file's unzipped size."""
    isolation.allow_for(len(data))
    if workbooks.is_workbook(data):
        return _parse_rows(name, workbooks.as_csv(data), shelf)
    return parse_text(name, decode(data, limit), url, shelf)


def parse_text(name: str, text: str, url: str | None, shelf: Shelf | None) -> Content:
    """Detect what the text holds, and parse it. Raises BadInput.

    `url` is where the text was fetched from, after redirects, or None for a file.
    """
    isolation.allow_for(len(text))
    suffix = suffix_of(urlsplit(url).path if url else name)
    if captions.are_captions(text):
        isolation.allow_for(len(text), text.count("\n"))
        return as_content(name, "transcript", captions.read_captions(text), url)
    root = match[1].lower().rpartition(":")[2] if (match := _ROOT_ELEMENT.match(text)) else None
    if root or suffix in PAGE_SUFFIXES + FEED_SUFFIXES:
        if len(text) > limits.DOWNLOAD_BYTES:
            size = limits.DOWNLOAD_BYTES // limits.MEGABYTE
            raise BadInput(f"a page or feed may be no larger than {size} MB")
        if root == "opml":
            return Content(name, "list of feeds", opml.parse_opml(text))
        if root in ("rss", "feed", "rdf") or (suffix in FEED_SUFFIXES and root != "html"):
            feed = _feed(name, url, *formats.parse_xml_feed(text, url))
            return replace(feed, deleted=formats.deleted_ids(text))
        if suffix not in TEXT_SUFFIXES or root == "html":
            if transcript := captions.read_html_transcript(text):
                return as_content(name, "transcript", transcript, url)
            page = parse_page(text, url)
            if not page.text and not page.fact_checks:
                raise BadInput("no article text was found in it")
            return Content(name, "page", [page])
    looks_like_json = re.match(r'\s*(\[\s*)?\{\s*"', text)
    if looks_like_json:
        with suppress(ValueError, RecursionError):
            whole = json.loads(text)
            if isinstance(whole, dict) and isinstance(whole.get("items"), list):
                return _feed(name, url, *formats.parse_json_feed(whole, url, len(text)))
            if captions.is_json_transcript(whole):
                isolation.allow_for(len(text), len(whole["segments"]))
                return as_content(name, "transcript", captions.read_json_transcript(whole), url)
    if looks_like_json or suffix in TABLE_SUFFIXES:
        return _parse_rows(name, text, shelf)
    text = text.strip()
    title = "" if url else storable(Path(name).name.partition(".")[0])
    shown = _UNASSERTED_MARKDOWN.sub("", text) if suffix == ".md" else text
    shown = tick_boxes.asserted(shown)
    return Content(name, "text", [Entry(id=digest("text", text), title=title, url=url, text=shown)])


def _parse_rows(name: str, text: str, shelf: Shelf | None) -> Content:
    isolation.allow_for(len(text), text.count("\n") + text.count("}"))
    if shelf == "fact_checks":
        return Content(name, "table", [], fact_checks=list(claim_reviews.read_table(text)))
    return _table(name, text) if shelf else _any_table(name, text)


def _feed(name: str, url: str | None, title: str, entries: list[Entry]) -> Content:
    # A saved feed is known by its title, so that moving the file changes no id.
    named = formats.with_ids(feed_id(name) if url else title, entries, formats.shared_keys(entries))
    return Content(name, "feed", named, title, listed=entries)


def _table(name: str, text: str) -> Content:
    try:
        found = records.read_documents(text)
    except records.NoHeader as error:
        raise BadInput(
            f"{error}. If it is a table of statistics, add it as one (--statistics)"
        ) from None
    entries = [Entry(**dict(row.value)) for row in found if row.value]
    return Content(name, "table", entries, problems=_problems(name, found))


def _any_table(name: str, text: str) -> Content:
    """Read a table as documents, claims or fact-checks, whichever its columns suggest."""
    columns = claim_reviews.columns_in(text)
    if "text" in columns:
        return _table(name, text)
    if "claim" in columns and columns.isdisjoint(claim_reviews.COLUMNS["rating"]):
        return _claim_table(name, text)
    checked = _fact_check_table(name, text)
    has_claims = checked.entries or not columns.isdisjoint(claim_reviews.COLUMNS["claim"])
    return checked if has_claims else _table(name, text)


def _fact_check_table(name: str, text: str) -> Content:
    found = list(claim_reviews.read_table(text))
    documents = [row.value for row in found if row.value]
    entries = [
        Entry(
            **dict(document), fact_checks=[FactCheck(claim=document.text, rating=document.rating)]
        )
        for document in documents
    ]
    return Content(name, "table", entries, problems=_problems(name, found))


def _claim_table(name: str, text: str) -> Content:
    found = records.read_claims(text, Claim)
    entries = [
        Entry(
            id=None if row.id is None else str(row.id),
            text=row.value.claim,
            published_at=stated_date(str(row.value.claim_date)),
        )
        for row in found
        if row.value
    ]
    return Content(name, "table", entries, problems=_problems(name, found))


def _problems(name: str, found: Sequence[records.Row[Any]]) -> list[str]:
    return [f"{name}, {row.place}: {row.problem}" for row in found if row.problem]
