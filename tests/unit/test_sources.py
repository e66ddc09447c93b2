import json
from datetime import UTC, datetime

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.parsing import parse_bytes
from claimstream.ingestors.sources import as_article, files_in
from tests.support.site import SAMPLE

URL = "https://news.example/dir/source"
PAGE = (SAMPLE / "gazette" / "open-day.html").read_text()


def read(body, encoding="utf-8"):
    return parse_bytes(URL, body.encode(encoding), URL, "evidence")


def rss(*items, declaration=""):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f"{declaration}<rss version='2.0'><channel><title>T</title>{entries}</channel></rss>"


def test_an_rss_entry_becomes_plain_text_with_an_absolute_link():
    (entry,) = read(
        rss(
            "<title>Fish &amp;amp; &lt;b&gt;chips&lt;/b&gt;</title><link>../a?x=1&amp;y=2</link>"
            "<pubDate>Sat, 06 Jun 2026 10:00:00 +0200</pubDate>"
            "<description><![CDATA[<p>One <i>two</i>.</p><script>x</script><p>Three.</p>]]>"
            "</description>"
        )
    ).entries
    assert (entry.title, entry.url) == ("Fish & chips", "https://news.example/a?x=1&y=2")
    assert (entry.text, entry.partial) == ("One two.\n\nThree.", True)
    assert entry.published_at == datetime(2026, 6, 6, 8, tzinfo=UTC)


@pytest.mark.parametrize("declared", ["windows-1251", "utf-8"])
def test_a_feed_is_decoded_by_its_bytes_before_its_declaration(declared):
    title = "Погода на острове сегодня будет солнечной, а завтра пойдёт сильный дождь"
    feed = rss(
        f"<title>{title}</title>", declaration=f"<?xml version='1.0' encoding='{declared}'?>"
    )
    assert read(feed, "cp1251").entries[0].title == read(feed).entries[0].title == title


def test_broken_xml_keeps_its_entries():
    feed = rss("<title>Fish & chips</title>", "<title>Second</title>")
    assert [entry.title for entry in read(feed).entries] == ["Fish & chips", "Second"]


def test_a_json_feed_may_hold_anything():
    items = [
        7,
        {"content_html": "<p>No title here.</p>", "url": "javascript:x", "date_published": 1},
    ]
    (entry,) = read(json.dumps({"items": items})).entries
    assert (entry.title, entry.url, entry.published_at) == ("No title here.", None, None)


def test_entries_that_share_an_id_or_a_link_are_told_apart():
    items = [f"<guid>same</guid><link>/{n // 2}</link><title>{n}</title>" for n in range(3)]
    assert len({entry.id for entry in read(rss(*items)).entries}) == 3


def test_opml_is_read_leniently():
    opml = '<opml><body><outline text="A > B"><outline text="R&D" xmlUrl="https://a.example/?a=1&copy=2&amp;b"/>'
    (feed,) = read(opml).entries
    assert (feed.title, feed.url) == ("R&D", "https://a.example/?a=1&copy=2&b")


def test_a_page_gives_its_article_without_the_furniture():
    (page,) = read(PAGE).entries
    assert (page.title, page.url, page.partial) == ("Open day on the north shore", URL, False)
    assert "41 metres" in page.text and "fictional" not in page.text


@pytest.mark.parametrize(
    ("canonical", "url"),
    [
        ("https://news.example/story", "https://news.example/story"),
        ("https://news.example/", URL),
        ("https://trusted.example/story", URL),
    ],
)
def test_a_canonical_link_counts_only_within_the_pages_own_source(canonical, url):
    page = PAGE.replace("<head>", f'<head><link rel="canonical" href="{canonical}">')
    assert read(page).entries[0].url == url


def test_claim_reviews_are_found_wherever_they_are_nested():
    data = [
        3,
        {"@graph": [{"claimReviewed": ["A", "B"], "reviewRating": {"alternateName": "Faux"}}]},
    ]
    page = PAGE.replace(
        "<head>", f'<head><script type="application/ld+json">{json.dumps(data)}</script>'
    )
    found = [(check.claim, check.rating) for check in read(page).entries[0].fact_checks]
    assert found == [("A", "Faux"), ("B", "Faux")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<html><body></body></html>", "no article text"),
        ("<rss><chan", "not a readable feed"),
        (rss("<title>A</title>"), "is a feed, not an article"),
    ],
)
def test_what_is_no_article_is_refused(body, cause):
    with pytest.raises(BadInput, match=cause):
        as_article(read(body))


def test_a_folder_gives_its_known_files_at_any_depth(tmp_path):
    for name in ("a.TXT", "deep/b.html.gz", "c.png", ".git/d.txt", "._a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in files_in(tmp_path)] == ["a.TXT", "b.html.gz"]
