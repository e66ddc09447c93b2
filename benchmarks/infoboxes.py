"""Claims on Wikipedia's infoboxes, each read against its own.

Takes a data folder, and optionally a split and a number of claims.
"""

import asyncio
import random
import sys
import tempfile
from html import escape
from pathlib import Path

from benchmarks.harness import Row, read_rows, report, write_rows
from benchmarks.tables import figures
from claimstream.context import Context
from claimstream.ingestors.pages.encyclopedia import read_page
from claimstream.memory.evidence import search
from claimstream.memory.postgres.database import fetch_all, open_database
from claimstream.models import linear
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.processors.claims import reason, retrieve
from claimstream.processors.claims.relevance import Ranker
from claimstream.processors.evidence.index import store_and_index
from claimstream.rules.verdict.finding import decide
from claimstream.schemas.documents import Document
from claimstream.schemas.dossiers import Dossier
from claimstream.settings import Settings


def as_document(table: Row) -> Document:
    """As the Kiwix provider would store it."""
    rows = (
        f"<tr><th>{escape(row['key'])}</th><td>{escape(', '.join(row['values']))}</td></tr>"
        for row in table["rows"]
    )
    page = read_page(f"<table>{''.join(rows)}</table>".encode(), "", table["title"])
    return Document(id=table["id"], title=table["title"], text=page.sections[0])


async def verdict_on(claim: Row, table: Row, context: Context) -> Row:
    await store_and_index([as_document(table)], "interactive", context)
    async with context.database.transaction() as connection:
        query = "select id from passages where document_id = %s order by start"
        ids = [row["id"] for row in await fetch_all(connection, query, [table["id"]])]
        found = await search.by_id(connection, ids)
    text = claim["claim"]
    candidates = await retrieve.candidates(Ranker(text, "interactive", context), found, [])
    dossier = await reason.read(text, None, Dossier(candidates=candidates), "interactive", context)
    finding = decide(text, dossier, linear.load("verdict", context.settings.weights))
    return claim | finding.model_dump(mode="json")


async def measure(claims: list[Row], tables: dict[str, Row], settings: Settings) -> list[Row]:
    models = Models(settings)
    async with open_database(settings) as database, Fetcher(settings) as fetcher:
        context = Context(settings, database, models, fetcher)
        verdicts = [await verdict_on(claim, tables[claim["table"]], context) for claim in claims]
    models.close()
    return verdicts


def main(data: Path, split: str = "dev", count: str = "200") -> None:
    folder = data / "tables/infotabs"
    tables = {row["id"]: row for row in read_rows(folder / "corpus.jsonl")}
    claims = random.Random(0).sample(read_rows(folder / f"{split}.jsonl"), int(count))
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None)
        verdicts = asyncio.run(measure(claims, tables, settings))
    write_rows(Path.cwd(), "infobox-verdicts", verdicts)
    report(**figures(claims, verdicts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
