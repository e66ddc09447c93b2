"""Small feeds and pages."""

import json


def json_feed(*items, title="Feed"):
    return json.dumps({"title": title, "items": items})


def item(number, **fields):
    return {"id": number, "content_text": f"Boat number {number} sank."} | fields


def atom(entries):
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:at="http://purl.org/atompub/tombstones/1.0"'
    return f"<feed {spaces}><title>Feed</title>{entries}</feed>"


def page(text, head=""):
    return f"<html><head>{head}</head><body><article><p>{text}</p></article></body></html>"
