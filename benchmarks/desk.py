"""How long the desk's routes take with 50,000 claims and 5,000 stories. Takes a data folder.

Two real stories are checked, and their rows are copied. A copy has the same words, so each search
and watchlist matches thousands of claims. Its claims get random vectors, and it has no passages.
"""

import math
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.feeds import as_feeds, by_feed
from benchmarks.harness import HOUR, percentile, read_rows, report

CLAIMS, STORIES, SOURCES = 50_000, 5_000, 300
REAL_STORIES = 2
REQUESTS = 20
WORD = "Trump"

_EARLIER = "{0} - copy * interval '4 minutes'"
_RENAMED = "{0} || '-' || copy"
_OUTLET = f"'outlet' || (copy * 3 + length({{0}})) % {SOURCES} || '.example'"
_RANDOM = "array(select random() - 0.5 from generate_series(1, vector_dims({0})))"
_CHANGED = {
    "documents": {"id": _RENAMED, "url": _RENAMED, "source": _OUTLET, "retrieved_at": _EARLIER},
    "stories": {"id": _RENAMED, "updated_at": _EARLIER},
    "story_reports": {"id": _RENAMED, "story_id": _RENAMED, "joined_at": _EARLIER},
    "checks": {
        "id": _RENAMED,
        "document_id": _RENAMED,
        "created_at": _EARLIER,
        "origin": "case when copy % 10 = 0 then 'person' else {0} end",
    },
    "comparisons": {"id": _RENAMED, "story_id": _RENAMED},
    "claims": {
        "id": _RENAMED,
        "cluster": _RENAMED,
        "created_at": _EARLIER,
        "embedding": f"{_RANDOM}::halfvec",
        "dossier": "jsonb_build_object()",
    },
    "verdicts": {"claim_id": _RENAMED, "created_at": _EARLIER},
    "sightings": {
        "check_id": _RENAMED,
        "claim_id": _RENAMED,
        "place": _RENAMED,
        "source": _OUTLET,
        "seen_at": _EARLIER,
        "awaiting_llms": "null",
    },
}
"""For each table that is copied, the columns in which a copy differs."""
_OF_CLAIMS = ("claims", "verdicts", "sightings")
"""Only the newest stories keep their claims."""


def copy_rows(connection: Any) -> None:
    claims, stories = connection.execute(
        "select (select count(*) from claims), (select count(*) from stories)"
    ).fetchone()
    index, definition = connection.execute(
        """select indexname, indexdef from pg_indexes
           where tablename = 'claims' and indexdef ~ 'hnsw'"""
    ).fetchone()
    connection.execute(f"drop index {index}")
    for table, changed in _CHANGED.items():
        query = """select column_name from information_schema.columns
                   where table_name = %s and is_generated = 'NEVER'"""
        names = [name for (name,) in connection.execute(query, [table])]
        columns = ", ".join(f'"{name}"' for name in names)
        values = ", ".join(changed.get(name, "{0}").format(f'"{name}"') for name in names)
        copies = math.ceil(CLAIMS / claims if table in _OF_CLAIMS else STORIES / stories)
        connection.execute(
            f"""insert into {table} ({columns})
                select {values} from {table}, generate_series(1, {copies}) copy"""
        )
    connection.execute("set maintenance_work_mem = '500MB'")
    connection.execute(definition)
    connection.execute(
        """insert into alerts (watchlist_id, claim_id, revision)
           select watchlists.id, claims.id, revision from watchlists, claims
           where kind = 'words' and strpos(text, query) > 0"""
    )


def routes(client: Any) -> list[str]:
    """Those that the pages ask for."""
    story = client.get("/v1/stories").json()["stories"][0]
    first, claim = story["reports"][0], story["key_facts"][0]["claim_id"]
    client.post(f"/v1/claims/{claim}/review", json={"verdict": "supported", "note": "As said."})
    watchlists = [
        client.post("/v1/watchlists", json={"query": query, "kind": kind}).json()["id"]
        for query, kind in ((WORD, "words"), ("border security", "topic"))
    ]
    filters = ["", "view=reviewed", "verdict=supported", "outlet=outlet7.example", "days=30"]
    filters += [f"watchlist={watchlist}" for watchlist in watchlists]
    return [
        "overview",
        *(f"stories?view={view}&limit=25" for view in ("moving", "disputed", "latest")),
        f"stories/{story['story_id']}",
        *(f"queue?{wanted}" for wanted in filters),
        f"claims/{claim}",
        f"claims/{claim}/draft",
        "checks",
        f"checks/{first['check_id']}",
        f"checks/{first['check_id']}/details",
        "verdicts?current=true&limit=30",
        f"search?q={WORD}&limit=20",
        "search?q=how+much+will+the+wall+cost&limit=20",
        "documents",
        "documents?q=emergency",
        "alerts",
        "feeds",
        "sources",
        "activity",
        "activity?by=day&count=30",
    ]


def milliseconds(client: Any, route: str) -> float:
    started = time.monotonic()
    client.get(f"/v1/{route}", timeout=HOUR).raise_for_status()
    return 1000 * (time.monotonic() - started)


def measure(client: Any, wanted: list[str]) -> None:
    for route in wanted:
        first, *times = (milliseconds(client, route) for _ in range(1 + REQUESTS))
        report(route=route, first_ms=round(first), p95_ms=round(percentile(times, 95)))


def main(data: Path) -> None:
    news = read_rows(data / "news/basil/articles.train.jsonl")
    events = list(dict.fromkeys(row["event"] for row in news))[:REAL_STORIES]
    with by_feed(as_feeds([row for row in news if row["event"] in events])) as (memory, client):
        wanted = routes(client)
        with memory.sql() as connection:
            copy_rows(connection)
            connection.execute("insert into queue_changes (cluster) select cluster from claims")
            milliseconds(client, "queue")
            connection.execute("vacuum analyze")
            for table in ("claims", "stories", "documents", "alerts"):
                (rows,) = connection.execute(f"select count(*) from {table}").fetchone()
                report(table=table, rows=rows)
        measure(client, wanted)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
