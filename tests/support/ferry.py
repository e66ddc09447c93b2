"""The sample's story: three outlets report on a ferry, and the first has its price wrong."""

import json

from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document
from tests.support.site import SAMPLE

WRONG, RIGHT = "£7.5 million", "£5.7 million"


def _report(outlet):
    (item,) = json.loads((SAMPLE / "ferry" / f"{outlet}.json").read_text())["items"]
    return Document(
        id=outlet,
        url=item["url"],
        title=item["title"],
        text=item["content_text"],
        published_at=item["date_published"],
    )


SQUALL, GAZETTE, RADIO = map(_report, ["squall", "gazette", "radio"])


def as_article(report, **changes):
    fields = report.model_dump(include={"url", "title", "text", "published_at"})
    return Article(**fields | changes)


def edited(report, **changes):
    return report.model_copy(update=changes)
