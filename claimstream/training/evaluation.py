"""Measures the product, and simpler systems, on a labelled set."""

import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from claimstream.context import Context
from claimstream.errors import BadInput, writing
from claimstream.memory.evidence import documents, search
from claimstream.models import linear
from claimstream.net.fetcher import Fetcher
from claimstream.processors.claims import fact_checks, wording
from claimstream.processors.drafts import reading
from claimstream.processors.drafts.sources import gather
from claimstream.rules.evidence.selection import READ
from claimstream.rules.verdict.finding import decide
from claimstream.schemas.checks import Draft
from claimstream.schemas.documents import Document, Passage
from claimstream.schemas.drafts import GivenSource
from claimstream.schemas.readings import Pair
from claimstream.schemas.verdicts import Analysis, Finding, Label
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.training import audits, discrepancies, metrics
from claimstream.training.audits import Audit, NewsArticle
from claimstream.training.bench import Bench, check_article, investigate, retrieve_dossier
from claimstream.training.classifiers import is_checkworthy
from claimstream.training.data import DataSet, LabelledClaim, LabelledDraft, LabelledText, Query
from claimstream.training.discrepancies import Disagreement
from claimstream.training.metrics import Figures

Results = dict[str, Figures]


async def simpler_answers(claim: LabelledClaim, context: Context) -> dict[str, tuple[Label, float]]:
    dossier = await retrieve_dossier(claim, context)
    (vector,) = await context.models.embed("background", [claim.claim])
    async with context.database.transaction() as connection:
        nearest = await search.by_id(connection, await search.by_meaning(connection, vector))
        hybrid = await search.passages(connection, claim.claim, vector, READ)
    reranked = sorted(dossier.candidates, key=lambda candidate: -candidate.relevance)
    fake = dossier.wording.style_fake
    return {
        "style only": ("refuted", fake) if fake >= 0.5 else ("supported", 1 - fake),
        "vectors only": await _strongest_stance(claim.claim, nearest, context),
        "hybrid": await _strongest_stance(claim.claim, hybrid, context),
        "reranked": await _strongest_stance(claim.claim, reranked, context),
    }


async def _strongest_stance(
    claim: str, ranked: Sequence[Passage], context: Context
) -> tuple[Label, float]:
    pairs = [Pair(passage.titled, claim) for passage in ranked[:READ]]
    answers = await context.models.entail("background", pairs)
    supports = max((answer.supports for answer in answers), default=0.0)
    refutes = max((answer.refutes for answer in answers), default=0.0)
    if max(supports, refutes) < 0.5:
        return "unverified", 1 - max(supports, refutes)
    return ("supported", supports) if supports > refutes else ("refuted", refutes)


@dataclass(frozen=True)
class Options:
    split: str = "dev"
    limit: int | None = None
    ablation: bool = False
    corpus: str | None = None
    """Another set whose corpus is to be used."""
    save: Path | None = None


async def stories(data: DataSet, options: Options, bench: Bench) -> Results:
    """Feed the labelled events' reports in one by one, and score the stories' discrepancies."""
    labels = data.read(f"disagreements.{options.split}", Disagreement)
    news = data.read(f"articles.{options.split}", NewsArticle)
    fed = discrepancies.whole_reports(news, {label.event for label in labels})[: options.limit]
    async with bench.new_memory([], data.name) as context, run_stages_if_leader(context):
        for article in bench.with_progress(f"Reading {data.name}", fed):
            await discrepancies.feed(article, context)
        found = await discrepancies.all_stories(context)
    if options.save:
        rows = [story.model_dump(mode="json") for story in found]
        _write(options.save / f"{data.name}.stories.jsonl", rows)
    return {"full": discrepancies.score(fed, labels, found)}


async def articles(data: DataSet, options: Options, bench: Bench) -> Results:
    """Check each audited article through every stage, with the unaudited ones as evidence."""
    news = {row.id: row for row in data.read(f"articles.{options.split}", NewsArticle)}
    labelled = data.read(f"audits.{options.split}", Audit)
    if unknown := {audit.id for audit in labelled} - news.keys():
        raise BadInput(f"{data.name} audits the article {min(unknown)}, which it does not hold")
    others = news.keys() - {audit.id for audit in labelled}
    evidence = [Document(**dict(row)) for row in news.values() if row.id in others]
    audited = []
    async with bench.new_memory(evidence, data.name) as context, run_stages_if_leader(context):
        for audit in bench.with_progress(f"Checking {data.name}", labelled[: options.limit]):
            text, sentences = audits.plant(news[audit.id].text, audit)
            audited.append((sentences, await check_article(news[audit.id], text, context)))
    if options.save:
        _write(
            options.save / f"{data.name}.jsonl",
            [
                {"id": audit.id, "report": report.model_dump(mode="json")}
                for audit, (_, report) in zip(labelled, audited, strict=False)
            ],
        )
    return {"full": {"rows": len(audited)} | audits.score(audited)}


async def drafts(data: DataSet, options: Options, bench: Bench) -> Results:
    """A text passes if every sentence that has a verdict is supported by its source."""
    rows = data.read(options.split, LabelledDraft, options.limit)
    domains: defaultdict[str, list[tuple[bool, bool]]] = defaultdict(list)
    saved = []
    async with Fetcher(bench.models.settings) as fetcher:
        for row in bench.with_progress(f"Checking {data.name}", rows):
            draft = Draft(text=row.text, sources=[GivenSource(text=row.source)])
            report = await reading.read(draft, await gather(draft, draft, fetcher), bench.models)
            passes = {one.verdict for one in report.sentences} - {None} == {"supported"}
            for domain in ("full", row.domain):
                domains[domain].append((row.faithful, passes))
            saved.append({"id": row.id, "report": report.model_dump(mode="json")})
    if options.save:
        _write(options.save / f"{data.name}.jsonl", saved)
    return {domain: metrics.of_gate(outcomes) for domain, outcomes in domains.items()}


async def verification(data: DataSet, options: Options, bench: Bench) -> Results:
    claims = data.read(options.split, LabelledClaim, options.limit)
    model = linear.load("verdict", bench.models.settings.weights)
    corpus = DataSet(data.folder.with_name(options.corpus or data.name)).file("corpus")
    findings: list[Finding] = []
    answers: defaultdict[str, list[tuple[Label, float]]] = defaultdict(list)
    async with bench.memory_of(corpus) as context:
        for claim in bench.with_progress(f"Checking {data.name}", claims):
            if options.ablation:
                for system, answer in (await simpler_answers(claim, context)).items():
                    answers[system].append(answer)
            findings.append(decide(claim.claim, await investigate(claim, context), model))
            answers["full"].append((findings[-1].verdict, findings[-1].confidence))
        quoted = [item for finding in findings for item in finding.evidence]
        async with context.database.transaction() as connection:
            texts = await documents.texts(connection, [item.document_id for item in quoted])
    if options.save:
        _write(
            options.save / f"{data.name}.jsonl",
            [
                {"id": claim.id, "claim": claim.claim} | finding.model_dump(mode="json")
                for claim, finding in zip(claims, findings, strict=True)
            ],
        )
    truth = [claim.verdict for claim in claims]
    results = {
        system: {"rows": len(claims)} | metrics.of_verdicts(truth, predicted)
        for system, predicted in answers.items()
    }
    results["full"]["misquotes"] = sum(
        cited.quote not in texts[cited.document_id] for cited in quoted
    )
    return results


async def matches(data: DataSet, options: Options, bench: Bench) -> Results:
    queries = data.read(options.split, Query, options.limit)
    precisions = []
    async with bench.memory_of(data.file("factchecks"), "fact_checks") as context:
        for query in bench.with_progress(f"Matching {data.name}", queries):
            found = await fact_checks.match(query.text, None, "background", context)
            ranked = [match.fact_check_id for match in found]
            precisions.append(metrics.average_precision(query.matches, ranked))
    return {"full": {"rows": len(queries), "map_at_5": round(fmean(precisions), 3)}}


async def checkworthiness(data: DataSet, options: Options, bench: Bench) -> Results:
    rows, analyses = await _analyse(data, options, bench)
    truth = [is_checkworthy(row) for row in rows]
    if not any(truth):
        return {}
    predicted = [analysis.checkworthy >= 0.5 for analysis in analyses]
    return {"full": {"rows": len(rows), "f1": metrics.f1(truth, predicted, True)}}


async def tone(data: DataSet, options: Options, bench: Bench) -> Results:
    rows, analyses = await _analyse(data, options, bench)
    truth, predicted = (
        [bool(row.labels) for row in rows],
        [bool(analysis.tone) for analysis in analyses],
    )
    fallacies = {"with_fallacy": metrics.share(bool(analysis.fallacies) for analysis in analyses)}
    return {"full": {"rows": len(rows)} | metrics.of_labels(truth, predicted) | fallacies}


async def style(data: DataSet, options: Options, bench: Bench) -> Results:
    rows = data.read(options.split, LabelledText, options.limit)
    predicted = [
        (await bench.models.style.judge("background", row.text)).fake >= 0.5
        for row in bench.with_progress(f"Reading {data.name}", rows)
    ]
    truth = ["fake" in row.labels for row in rows]
    return {"full": {"rows": len(rows)} | metrics.of_labels(truth, predicted)}


TASKS: dict[str, Callable[[DataSet, Options, Bench], Awaitable[Results]]] = {
    "stories": stories,
    "articles": articles,
    "drafts": drafts,
    "verification": verification,
    "matching": matches,
    "checkworthiness": checkworthiness,
    "tone": tone,
    "style": style,
}


async def _analyse(
    data: DataSet, options: Options, bench: Bench
) -> tuple[list[LabelledText], list[Analysis]]:
    rows = data.read(options.split, LabelledText, options.limit)
    tracked_rows = bench.with_progress(f"Analysing {data.name}", rows)
    return rows, [
        await wording.analyze(row.text, "background", bench.models) for row in tracked_rows
    ]


def _write(path: Path, rows: list[dict[str, Any]]) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
