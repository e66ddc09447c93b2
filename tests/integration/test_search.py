import math

import pytest

from claimstream.errors import SetupError
from claimstream.memory.evidence import documents, search
from claimstream.memory.postgres import installation
from claimstream.schemas.documents import Document
from claimstream.services.reembedding import follow_embedder
from claimstream.settings import Settings
from tests.support.memory import BRIDGE, query, remember


def bm25(terms, text, corpus):
    mean = sum(map(len, corpus)) / len(corpus)
    total = 0
    for term in terms:
        holders, frequency = sum(term in other for other in corpus), text.count(term)
        idf = math.log(1 + (len(corpus) - holders + 0.5) / (holders + 0.5))
        total += idf * frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * len(text) / mean))
    return total


async def test_word_scores_are_bm25_also_after_a_document_is_replaced(context):
    corpus = [
        ["gull", "gull", "cliff"],
        ["gull", "boat", "net", "fish", "rope"],
        ["cliff"],
        ["net"],
    ]
    await remember(context, Document(id="0", text="gull boat boat boat"))
    await remember(context, *(Document(id=n, text=" ".join(t)) for n, t in enumerate(corpus)))
    async with context.database.transaction() as connection:
        scores = await search.by_words(connection, "the gulls on a cliff")
    expected = sorted((bm25(["gull", "cliff"], text, corpus) for text in corpus), reverse=True)
    assert list(scores.values()) == pytest.approx(expected[:3])


async def test_common_words_still_count_where_their_postings_are_not_read(context, monkeypatch):
    corpus = [["gull", "cliff"], ["gull", "boat"], *[["boat", "net"]] * 6]
    await remember(context, *(Document(id=n, text=" ".join(t)) for n, t in enumerate(corpus)))
    monkeypatch.setattr(search, "POSTINGS", 3)
    async with context.database.transaction() as connection:
        scores = await search.by_words(connection, "a gull in a boat with a net")
    expected = [bm25(["gull", "boat", "net"], corpus[n], corpus) for n in (1, 0, -1)]
    assert list(scores.values()) == pytest.approx(expected)


async def test_the_words_of_a_replaced_document_are_forgotten(context):
    await remember(context, Document(id="a", text="gull boat"), Document(id="b", text="gull net"))
    await remember(context, Document(id="a", text="cliff net"))
    rows = await query(context.database, "select term, holders from vocabulary")
    assert {row["term"]: row["holders"] for row in rows} == {"gull": 1, "net": 2, "cliff": 1}


async def test_hybrid_search_finds_by_meaning_and_by_rare_words(context):
    filler = [Document(id=n, text=f"Boat number {n} came back with herring.") for n in range(60)]
    doctor = Document(id="doctor", text="The physician treated the patient.")
    code = Document(id="code", text="Boat ZX9Q came back with herring.")
    await remember(context, *filler, doctor, code)
    for text, expected in (("a doctor cured someone", "doctor"), ("zx9q", "code")):
        (vector,) = await context.models.embed("interactive", [text])
        async with context.database.transaction() as connection:
            (best,) = await search.passages(connection, text, vector, 1)
        assert best.document_id == expected


async def test_vector_search_uses_the_hnsw_index_to_its_full_depth(context):
    await remember(context, *(Document(id=n, text=f"Boat number {n} sank.") for n in range(80)))
    (vector,) = await context.models.embed("interactive", ["boat"])
    async with context.database.transaction() as connection:
        await connection.execute("set local enable_seqscan = off")
        assert len(await search.by_meaning(connection, vector)) == search.DEPTH
        scans = await connection.execute(
            """select pg_stat_get_xact_numscans(indexname::regclass) as scans from pg_indexes
               where tablename = 'passages' and indexdef like '%hnsw%evidence%'"""
        )
        assert await scans.fetchall() == [{"scans": 1}]


async def test_an_unchanged_document_is_not_indexed_again(context):
    await remember(context, BRIDGE)
    async with context.database.transaction() as connection:
        assert await documents.add(connection, [BRIDGE], "interactive") == 0
    (row,) = await query(context.database, "select source, state, version from documents")
    assert row == {"source": "almanac.example", "state": "indexed", "version": 1}


async def test_the_store_refuses_another_embedder(context):
    await remember(context, BRIDGE)
    async with context.database.transaction() as connection:
        with pytest.raises(SetupError, match="embedded with sentence-transformers"):
            await installation.require_embedder(connection, "another/model")


async def test_an_embedder_of_another_length_takes_over_the_store(context, monkeypatch):
    await remember(context, *(Document(id=str(n), text=f"Boat {n} sank. " * 20) for n in range(80)))
    whole = context.models.embed

    async def shorter(lane, texts):
        return [vector[:64] for vector in await whole(lane, texts)]

    monkeypatch.setattr(context.models, "embed", shorter)
    await follow_embedder(Settings(embedder="shorter"), context.database, context.models)
    (vector,) = await shorter("interactive", ["Boat 7 sank. " * 20])
    async with context.database.transaction() as connection:
        (best,) = await search.by_id(connection, (await search.by_meaning(connection, vector))[:1])
        assert (best.document_id, await installation.embedder(connection)) == ("7", "shorter")


async def test_a_passage_is_found_by_its_heading_also_with_another_embedder(context):
    text = "".join(f"## {place}\n\nIt shut in May.\n\n" for place in ("Zoo", "Hospital", "Pier"))
    await remember(context, Document(id="town", title="Closures", text=text))
    (vector,) = await context.models.embed("interactive", ["Closures. The clinic shut in May."])
    for embedder in (context.settings.embedder, "another"):
        await follow_embedder(Settings(embedder=embedder), context.database, context.models)
        async with context.database.transaction() as connection:
            by_words = list(await search.by_words(connection, "hospital shut"))
            by_meaning = await search.by_meaning(connection, vector)
            found = await search.by_id(connection, [by_words[0], by_meaning[0]])
        assert [passage.titled for passage in found] == ["Closures. Hospital. It shut in May."] * 2
