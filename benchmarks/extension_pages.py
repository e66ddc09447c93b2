"""The extension in Chromium on saved news pages: errors, claims, and how many are highlighted.

Takes a data folder. Memory is empty, since picking and finding claims need no evidence.
"""

import gzip
import sys
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, installation, read_rows, report
from tests.support.reader import reading
from tests.support.site import serving

SHOWN = "[...CSS.highlights.values()].flatMap(all => [...all].map(one => one.toString()))"
# Away from its site, a saved page's scripts may replace it with an error or send its reader away.
HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "script-src 'none'",
}


def squeezed(text: str) -> str:
    return "".join(text.split())


def check(reader: Any, url: str) -> Row:
    reader.visit(url, wait_until="domcontentloaded")
    known = {entry["id"] for entry in reader.entries()}
    button = reader.panel.get_by_role("button", name="Check this article")
    none = reader.panel.get_by_text("No article was found here")
    reader.until(lambda: button.count() or none.count(), "the panel")
    if none.count():
        return {"state": "no article", "claims": [], "highlighted": 0}
    button.click()
    (entry,) = reader.until(
        lambda: [
            stored
            for stored in reader.entries()
            if stored["id"] not in known and stored["state"] in ("done", "failed")
        ],
        "the report",
    )
    reader.until(lambda: reader.badge() != "…", "the highlights")
    shown = [squeezed(text) for text in reader.tab.evaluate(SHOWN)]
    return {
        "state": entry["error"] or entry["summary"]["not_checked"] or "done",
        "claims": [[claim["claim"], claim["standalone"]] for claim in entry["claims"]],
        "highlighted": sum(
            squeezed(claim["anchor"]["words"]) in shown for claim in entry["claims"]
        ),
    }


def main(pages: Path) -> None:
    results = []
    with installation() as made, serving() as site:
        server = made.serve()
        with reading(made.folder, server.client.base_url) as reader:
            reader.visit(site.url("/gazette/open-day.html"))
            for row in read_rows(pages / "gold.jsonl"):
                html = gzip.decompress((pages / row["file"]).read_bytes())
                url = site.put(f"/{row['file']}", html, **HEADERS)
                reader.tab.goto("about:blank")
                reader.see("click the claimstream button")
                results.append(check(reader, url))
                report(file=row["file"], **results[-1])
            errors = [failure.error for failure in reader.errors]
    claims = [claim for result in results for claim in result["claims"]]
    report(
        pages=len(results),
        errors=list(map(str, errors)),
        with_three_claims=sum(len(result["claims"]) >= 3 for result in results),
        claims=len(claims),
        standalone=sum(standalone for _, standalone in claims),
        highlighted=sum(result["highlighted"] for result in results),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "web" / "pages")
