"""The claims and evidence on which speed is measured."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, read_rows

DOCUMENTS = 600
ARTICLES = 5

Results = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Workload:
    data: Path
    count: int
    baseline: Path | None

    def claims(self, name: str, batch: int = 0) -> list[Row]:
        """Each batch has other claims."""
        rows = read_rows(self.data / "verification" / name / "dev.jsonl")
        distinct = list({row["claim"]: row for row in rows}.values())
        return distinct[batch * self.count : (batch + 1) * self.count]

    def corpus(self, name: str, batches: int = 1) -> list[Row]:
        """The claims' own evidence, made up to a fixed size with the set's first documents."""
        claims = [row for batch in range(batches) for row in self.claims(name, batch)]
        wanted = {document_id for row in claims for document_id in row["evidence"]}
        rows = read_rows(self.data / "verification" / name / "corpus.jsonl")
        return sorted(rows, key=lambda row: row["id"] not in wanted)[: max(DOCUMENTS, len(wanted))]

    def articles(self) -> list[Row]:
        """The real pages that are nearest to 1,000 words, as the extension would send them."""
        texts = [row["body"] for row in read_rows(self.data / "web/pages/gold.jsonl")]
        texts.sort(key=lambda text: abs(len(text.split()) - 1000))
        return [{"text": text, "min_claims": 5} for text in texts[:ARTICLES]]


def database_seconds(memory: Any) -> float:
    server = memory.database_server()
    return float(sum(sum(process.cpu_times()[:4]) for process in [server, *server.children()]))
