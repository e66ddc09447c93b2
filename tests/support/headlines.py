"""Outlets on loopback, and their headlines in the forms that sitemaps and GDELT have."""

import gzip
import json
import re
from datetime import UTC, datetime
from html import escape


def page(title, text, published_at=None):
    day = f'<meta property="article:published_time" content="{published_at}">' * bool(published_at)
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))
    head = f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title>{day}"
    return f"{head}<body><article>{body}</article>"


def publish(site, report, path=None):
    """Serve the report's page, and return its headline."""
    html = page(report.title, report.text, report.published_at)
    url = site.put(path or f"/news/{report.id}", html, **{"Content-Type": "text/html"})
    return {"url": url, "title": report.title, "date": str(report.published_at or "")}


def sitemap(headlines):
    entries = "".join(
        f"<url><loc>{escape(one['url'])}</loc><news:news><news:publication><news:name>News"
        f"</news:name><news:language>{one.get('lang', 'en')}</news:language></news:publication>"
        f"<news:publication_date>{one['date']}</news:publication_date>"
        f"<news:title>{escape(one['title'])}</news:title></news:news></url>"
        for one in headlines
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
        f'xmlns:news="http://www.google.com/schemas/sitemap-news/0.9">{entries}</urlset>'
    )


def article_list(headlines):
    rows = ({"desc": "", "domain": "", "outletName": "", "lang": "en"} | one for one in headlines)
    return gzip.compress("\n".join(map(json.dumps, rows)).encode())


class Gdelt(dict):
    """A site's routes, with a file of the Article List a minute after each quarter hour."""

    def __init__(self, site, headlines):
        super().__init__(site.routes)
        self.body, self.status = article_list(headlines), 200
        self.url, site.routes = site.url("/gdeltv3/gal/"), self

    def get(self, path):
        if not (stamp := re.fullmatch(r"/gdeltv3/gal/(\d{12})00\.gal\.json\.gz", path)):
            return super().get(path)
        minute = datetime.strptime(stamp[1], "%Y%m%d%H%M").replace(tzinfo=UTC).minute
        return (self.status, {}, self.body) if minute % 15 == 1 else (404, {}, b"")
