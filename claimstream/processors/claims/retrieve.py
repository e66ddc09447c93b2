"""retrieve: the passages, fact-checks and statistical series that are most relevant to a claim."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.memory.checking import claims, comparisons, sightings
from claimstream.memory.evidence import documents, passages, search, statistics, stories
from claimstream.memory.evidence.search import Vector
from claimstream.processors.claims import clusters, fact_checks
from claimstream.processors.claims.relevance import Ranker
from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.evidence import hoaxes, selection, sources
from claimstream.rules.evidence.premises import in_context
from claimstream.rules.statistics import answer, matching, places, terms
from claimstream.rules.statistics.answer import Found
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import Candidate, TableReading
from claimstream.schemas.locators import locators_within
from claimstream.schemas.tasks import Classified, Retrieved, Task
from claimstream.text.parsed import ParsedClaim

MEASURES = 24

RERANK = 20
"""How many passages are reranked, not counting copies or the claim's own articles."""
OWN = 2
"""How many passages of the claim's own articles are reranked as well."""
SETTING_CHARACTERS = 3_000
DOUBTING = 4
"""How many further passages that may call the claim a hoax are reranked as well."""


async def consult_tables(
    text: str, about: date | None, vector: Vector, context: Context, setting: str = ""
) -> TableReading | None:
    """Return what the statistical tables say of the claim, if anything. Raises ModelDown.

    `setting` is the text of the articles that made it.
    """
    if not await has_tables(context):
        return None
    parse, today = await context.models.parse(), datetime.now(UTC).date()
    claim = await asyncio.to_thread(ParsedClaim, text, parse)
    found = await find_series(
        claim, vector, context, with_all_places=answer.needs_all_places(claim)
    )
    return await asyncio.to_thread(answer.answer, claim, about, today, found, parse, setting)


async def has_tables(context: Context) -> bool:
    async with context.database.autocommit() as connection:
        return not await search.is_empty(connection, "statistics")


async def find_series(
    claim: ParsedClaim, vector: Vector, context: Context, *, with_all_places: bool = False
) -> list[Found]:
    # With the glossary's names, "jobless" finds a table of unemployment by its words too.
    meanings = [meaning for term in terms.glossary_terms(claim.text) for meaning in term.meanings]
    query = " ".join([claim.text, *meanings]).replace("_", " ")
    async with context.database.transaction() as connection:
        passages = await search.passages(connection, query, vector, MEASURES, "statistics")
        measures = await statistics.measures_at(connection, [p.passage_id for p in passages])
        near = [key for key, measure in measures.items() if matching.is_near(claim, measure)]
        named = None if with_all_places else {m.key for m in places.possible(claim.text)}
        series = await statistics.series_at(connection, near, named)
    return [
        Found(replace(measures[passage.passage_id], series=series[passage.passage_id]), passage)
        for passage in passages
        if passage.passage_id in series
    ]


async def retrieve(tasks: Sequence[Classified], context: Context) -> list[Task]:
    return [await retrieve_one(task, context) for task in tasks]


async def retrieve_one(task: Classified, context: Context) -> Retrieved:
    rank = Ranker(task.text, task.lane, context, task.llms)
    try:
        (vector,) = await context.models.embed(task.lane, [task.text])
    except ModelDown as down:
        vector = []
        rank.missing.add(down.role)
    async with context.database.transaction() as connection:
        await clusters.assign_cluster(connection, task.claim_id, task.text, vector, context)
        # The mark is read first, so that it never promises more than the search saw.
        mark = await claims.mark(connection, task.claim_id)
        await claims.watch(connection, task.claim_id, mark.evidence)
        articles = await sightings.articles(connection, task.claim_id)
    setting = " ".join((article.text or "")[:SETTING_CHARACTERS] for article in articles[:1])
    try:
        table = await consult_tables(task.text, task.claim_date, vector, context, setting)
    except ModelDown as down:
        table = None
        rank.missing.add(down.role)
    async with context.database.transaction() as connection:
        # Articles quote earlier releases of the very table, so they cannot overrule it.
        is_settled = table is not None and table.decides
        depth = 2 * search.DEPTH
        found = [] if is_settled else await search.passages(connection, task.text, vector, depth)
        excluded = await comparisons.excluded_documents(
            connection, task.claim_id, [passage.document_id for passage in found]
        )
        is_from_articles = await sightings.is_from_articles(connection, task.claim_id)
    dossier = task.dossier.model_copy()
    dossier.is_from_articles = bool(articles) and is_from_articles
    dossier.candidates = await candidates(rank, found, articles, excluded)
    dossier.matches = await fact_checks.find(rank, vector)
    dossier.table = table
    dossier.reranker = context.settings.reranker
    dossier.missing = sorted(rank.missing)
    return task.then(Retrieved, mark=mark, dossier=dossier)


async def candidates(
    rank: Ranker, found: list[Passage], articles: list[Article], excluded: Collection[str] = ()
) -> list[Candidate]:
    """Rerank the first of the passages found, and return them as candidates.

    `articles` are those that made the claim, and `excluded` the documents to pass over.
    """
    claim, context = rank.claim, rank.context
    own = await _own_documents(found, articles, context)
    found = [
        passage
        for passage in found
        if passage.document_id in own or passage.document_id not in excluded
    ]
    chosen, groups = await asyncio.to_thread(_choose, found, own)
    scores = await rank.until_tailed_off([passage.titled for passage in chosen])
    own_passages = [passage for passage in found if passage.document_id in own][:OWN]
    chosen, scores = (
        chosen[: len(scores)] + own_passages,
        scores + await rank([passage.titled for passage in own_passages]),
    )
    # A search ranks the many reports of a rumour above the few that debunk it.
    doubting = await asyncio.to_thread(_doubting, claim, found, chosen, own)
    chosen, scores = chosen + doubting, scores + await rank([p.titled for p in doubting])
    others = [pair for pair in zip(scores, chosen, strict=True) if pair[1].document_id not in own]
    best = max(others, key=lambda pair: pair[0], default=None)
    if best and best[0] >= RELEVANCE.minimum and "reranker" not in rank.missing:
        linked = [
            passage
            for passage in await _linked_passages(claim, best[1], context)
            if passage not in chosen and passage.document_id not in excluded
        ]
        own |= await _own_documents(linked, articles, context)
        groups = sources.groups(linked, {}) | groups
        chosen, scores = (
            chosen + linked,
            scores + await rank([passage.titled for passage in linked]),
        )
    async with context.database.autocommit() as connection:
        around = await passages.surroundings(connection, [passage.passage_id for passage in chosen])
        news = await stories.dated_reports(connection, [passage.document_id for passage in chosen])
    results = []
    for passage, score in zip(chosen, scores, strict=True):
        near = around.get(passage.passage_id, passages.Surroundings())
        text = in_context(near.before, passage.text, near.after)
        start = near.start - text.index(passage.text)
        results.append(
            Candidate(
                **dict(passage) | {"text": text},
                locators=locators_within(near.locators, start, len(text)),
                relevance=score,
                own=passage.document_id in own,
                group=groups[passage.passage_id],
                is_news=passage.document_id in news,
            )
        )
    return results


async def _own_documents(
    found: list[Passage], articles: list[Article], context: Context
) -> set[str]:
    if not articles:
        return set()
    async with context.database.autocommit() as connection:
        texts = await documents.texts(connection, [passage.document_id for passage in found])
    return await asyncio.to_thread(sources.own_documents, found, texts, articles)


async def _linked_passages(claim: str, best: Passage, context: Context) -> list[Passage]:
    """Return passages on the names that the best passage brings in, such as a film's director."""
    leads = selection.leads(claim, best)
    if leads is None:
        return []
    async with context.database.autocommit() as connection:
        found = await search.by_id(connection, list(await search.by_words(connection, leads.query)))
    return leads.follow(found)


def _doubting(
    claim: str, found: list[Passage], chosen: list[Passage], own: set[str]
) -> list[Passage]:
    others = (p for p in found if p not in chosen and p.document_id not in own)
    return [passage for passage in others if hoaxes.may_call_it_a_hoax(claim, passage)][:DOUBTING]


def _choose(found: list[Passage], own: set[str]) -> tuple[list[Passage], dict[int, str]]:
    others = [passage for passage in found if passage.document_id not in own]
    # Forty copies of one story must not crowd out the source that disagrees.
    repeats = sources.copies(others)
    redundant = sources.redundant(others, repeats)
    chosen = [passage for passage in others if passage.passage_id not in redundant][:RERANK]
    return chosen, sources.groups(found, repeats)
