"""Where the CPU time goes, with one thread and one check at a time."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, get_args
from unittest.mock import patch

from benchmarks.harness import installation, write_rows
from benchmarks.speed.workload import Results, Workload, database_seconds
from claimstream.models import loading
from claimstream.models.loading import Role
from claimstream.schemas.checks import Article, Claim
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context, run_stages_if_leader
from tests.support.memory import check

CALLS: dict[Role, str] = {"embedder": "embed", "reranker": "rerank", "parser": "parse"}
WARM_UP = Article(text="The first film, released in 1974, is 95 minutes long.")

Subjects = Sequence[Claim | Article]


def measure(workload: Workload) -> Results:
    for name in ("fever", "averitec"):
        work: dict[str, Subjects] = {f"`{name}` claim": [Claim(**r) for r in workload.claims(name)]}
        if name == "fever":
            work["1,000-word article"] = [Article(**fields) for fields in workload.articles()]
        with installation() as memory:
            memory.json("ingest", write_rows(memory.folder, "corpus", workload.corpus(name)))
            yield from asyncio.run(_profile(memory, work))


async def _profile(memory: Any, work: dict[str, Subjects]) -> list[tuple[str, str]]:
    settings = Settings(
        home=memory.home, database_url=None, kafka=None, live_search=False, threads=1
    )
    spent: dict[str, float] = defaultdict(float)
    results = []
    async with open_context(settings) as context, run_stages_if_leader(context):
        with patch.object(loading, "load", _timing(loading.load, spent)):
            await context.models.load(get_args(Role))
        await check(context, WARM_UP)
        for kind, subjects in work.items():
            spent.clear()
            ours, database = time.process_time(), database_seconds(memory)
            for subject in subjects:
                await check(context, subject)
            spent["other Python"] = time.process_time() - ours - sum(spent.values())
            spent["PostgreSQL"] = database_seconds(memory) - database
            shares = (f"{part} {1000 * s / len(subjects):.0f}" for part, s in spent.items())
            results.append((f"CPU ms for each {kind}", ", ".join(shares)))
    return results


def _timing(load: Callable[..., Any], spent: dict[str, float]) -> Callable[..., Any]:
    def timed_model(role: Role, settings: Settings) -> Any:
        # On a CPU, every call of an NLI model goes through `entail_with_state`.
        model, name = load(role, settings), CALLS.get(role, "entail_with_state")
        call = getattr(model, name)

        def timed(*inputs: Any) -> Any:
            began = time.thread_time()
            result = call(*inputs)
            spent[role] += time.thread_time() - began
            return result

        setattr(model, name, timed)
        return model

    return timed_model
