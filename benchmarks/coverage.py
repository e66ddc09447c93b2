"""Finding an article's other reports among headlines: how well, how soon, and at what cost."""

import argparse
import random
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.harness import (
    HOUR,
    Row,
    cpu_seconds,
    installation,
    percentile,
    processes_of,
    read_rows,
    report,
    write_rows,
)
from claimstream.text.sentences import sentences
from tests.support.headlines import article_list, page
from tests.support.site import serving
from tests.support.waiting import until

OTHERS = 100_000
A_FILE = 10_000
OUTLETS = 40
UNREAD = "select from feeds where health != 'ok'"


def other_titles(data: Path, split: str) -> list[str]:
    """Return titles and sentences of other sets, cut to a headline's length."""
    other = "train" if split == "dev" else "dev"
    files = [*data.glob(f"news/*/articles.{other}.jsonl"), *data.glob("drafts/defacto/*.jsonl")]
    files += sorted([*data.glob("style/*/*.jsonl"), *data.glob("verification/*/corpus.jsonl")])
    found: dict[str, None] = {}
    for row in (row for file in files for row in read_rows(file)):
        text = row.get("source" if "faithful" in row else "text") or ""
        for words in [row.get("title") or "", *(span.of(text) for span in sentences(text[:4_000]))]:
            if len(words.split()) >= 6:
                found[" ".join(words.split()[:14])] = None
        if len(found) >= 2 * OTHERS:
            break
    return random.Random(0).sample(list(found), OTHERS)


def title_of(row: Row) -> str:
    """Half of `ecb` has no titles, so the start of its first sentence stands in."""
    return row["title"] or " ".join(row["text"].split()[:14])


def take_in(memory: Any, site: Any, headlines: list[Row]) -> None:
    """Have the server poll the headlines, as files of GDELT's form."""
    with memory.sql() as connection:
        for start in range(0, len(headlines), A_FILE):
            body = article_list(headlines[start : start + A_FILE])
            url = site.put(f"/{start}.gal.json.gz", body)
            connection.execute(
                """insert into feeds (id, url, title, poll_seconds, kind)
                   values (%s, %s, '', 1e6, 'headlines')""",
                [url, url],
            )
            until(lambda: not connection.execute(UNREAD).rowcount, "a poll")


def followed(client: Any, row: Row) -> tuple[Row, float | None, float | None]:
    """Return the check, and the seconds until its coverage and its first comparison showed."""
    body = {name: row[name] for name in ("url", "title", "published_at", "text")}
    began, covered, compared = time.monotonic(), None, None
    path = f"/v1/checks/{client.post('/v1/checks', json=body).json()['check_id']}"
    while True:
        check, now = client.get(path).json(), time.monotonic() - began
        done = check["report"] or {}
        covered = covered or (now if check["coverage"] or done.get("coverage") else None)
        shown = check["preview"] or any(one["evidence"] for one in check["sentences"])
        compared = compared or (now if shown or done.get("compared_with") else None)
        if check["state"] not in ("queued", "running"):
            return done, covered, compared
        time.sleep(0.1)


def finding(data: Path, split: str, save: Path | None) -> None:
    """One article of each event is checked. The others are known only by their headlines."""
    news = {
        name: read_rows(data / f"news/{name}/articles.{split}.jsonl") for name in ("basil", "ecb")
    }
    whole = {
        name: [row for row in rows if len(row["text"].split()) >= 100]
        for name, rows in news.items()
    }
    checked = {
        name: list({row["event"]: row for row in rows}.values()) for name, rows in whole.items()
    }
    with ExitStack() as stack:
        sites = [stack.enter_context(serving(f"127.0.0.{2 + n}")) for n in range(OUTLETS)]
        memory, events, headlines = stack.enter_context(installation()), {}, []
        for name, rows in news.items():
            for place, row in enumerate(row for row in rows if row not in checked[name]):
                html = page(title_of(row), row["text"], row["published_at"])
                url = sites[place % OUTLETS].put(f"/{row['id']}", html)
                events[url] = row["event"]
                headlines.append({"url": url, "title": title_of(row), "date": row["published_at"]})
        # These have no page and no date, so nothing but their words rules them out.
        others = [
            {"url": sites[place % OUTLETS].url(f"/other/{place}"), "title": title}
            for place, title in enumerate(other_titles(data, split))
        ]
        client = memory.serve().client
        take_in(memory, sites[0], others + headlines)
        client.post("/v1/checks?wait=600", json={"text": others[0]["title"]}, timeout=HOUR)
        for name, rows in checked.items():
            runs = [followed(client, row) for row in rows]
            right = [
                [
                    (events.get(one["url"]) == row["event"], one["is_read"])
                    for one in found["coverage"]
                ]
                for row, (found, _, _) in zip(rows, runs, strict=True)
            ]
            covered = [seconds for _, seconds, _ in runs if seconds]
            compared = [seconds for _, _, seconds in runs if seconds]
            report(
                set=name,
                articles=len(rows),
                with_a_report_read=round(fmean((True, True) in own for own in right), 2),
                listed=sum(map(len, right)),
                listed_rightly=round(fmean(is_right for own in right for is_right, _ in own), 2),
                coverage_p50_p95=[percentile(covered, share) for share in (50, 95)],
                comparison_p50_p95=[percentile(compared, share) for share in (50, 95)],
            )
            if save:
                write_rows(save, name, (found for found, _, _ in runs))


def intake(data: Path) -> None:
    """A day's headlines. The index keeps three days."""
    titles, now = other_titles(data, "dev"), datetime.now(UTC).isoformat()
    slugs = ("-".join(title.lower().split()[:9]) for title in titles * 3)
    day = [
        {"url": f"https://www.outlet{n % 5000}.example/news/2026/{n}/{slug}", "date": now}
        | {"title": titles[n % OTHERS], "desc": titles[n % OTHERS - 1] * 2}
        for n, slug in enumerate(slugs)
    ]
    with serving() as site, installation() as memory:
        server = memory.serve()
        began = cpu_seconds(processes_of(memory, server))
        take_in(memory, site, day)
        spent = cpu_seconds(processes_of(memory, server)) - began
        with memory.sql() as connection:
            query = "select count(*), pg_total_relation_size('headlines') from headlines"
            count, size = connection.execute(query).fetchone()
    report(headlines=count, share_of_a_core=round(spent / 86_400, 4), megabytes=round(size / 1e6))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["finding", "intake"])
    parser.add_argument("--split", default="dev")
    parser.add_argument("--save", type=Path, help="a folder for the reports")
    given = parser.parse_args()
    if given.part == "finding":
        finding(given.data, given.split, given.save)
    else:
        intake(given.data)


if __name__ == "__main__":
    main()
