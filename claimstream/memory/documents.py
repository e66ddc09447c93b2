"""Documents, and the passages and postings that make them searchable."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimstream.identity import fact_check_document_id, source_of
from claimstream.memory import checks, outbox, revisits
from claimstream.memory.database import Connection, fetch_all, fetch_one
from claimstream.memory.search import Vector, as_sql
from claimstream.schemas.documents import Document, Shelf
from claimstream.schemas.fields import storable
from claimstream.schemas.tasks import DocumentTask, EvidenceAdded, Lane

SURROUNDING_CHARACTERS = 600


@dataclass(frozen=True)
class StoredDocument:
    id: str
    version: int
    title: str
    text: str
    shelf: Shelf
    watch_only: bool = False


@dataclass(frozen=True)
class NewPassage:
    document: StoredDocument
    start: int
    text: str
    embedding: Vector


async def add(connection: Connection, documents: Sequence[Document], lane: Lane) -> int:
    """Store documents and queue them for indexing. Return how many were new or changed."""
    latest = {document.id: document for document in documents}.values()
    rows = await fetch_all(
        connection,
        """insert into documents as old
               (id, title, text, url, source, published_at, shelf, rating, lane)
           select *, %s from unnest(%s::text[], %s::text[], %s::text[], %s::text[], %s::text[],
                                    %s::timestamptz[], %s::text[], %s::text[]) new
           order by 1
           on conflict (id) do update
           set title = excluded.title, text = excluded.text, url = excluded.url,
               source = excluded.source, published_at = excluded.published_at, lane = excluded.lane,
               shelf = excluded.shelf, rating = excluded.rating,
               retrieved_at = now(), version = old.version + 1, state = 'pending'
           where old.state in ('failed', 'withdrawn')
              or (old.title, old.text, old.url, old.published_at, old.rating) is distinct from (
                  excluded.title, excluded.text, excluded.url, excluded.published_at,
                  excluded.rating)
           returning id""",
        [
            lane,
            [document.id for document in latest],
            [document.title for document in latest],
            [document.text for document in latest],
            [document.url for document in latest],
            [source_of(document.url) for document in latest],
            [document.published_at for document in latest],
            [document.shelf for document in latest],
            [document.rating for document in latest],
        ],
    )
    tasks = [DocumentTask(lane=lane, document_id=row["id"]) for row in rows]
    await outbox.put(connection, map(outbox.Message.of, tasks))
    return len(tasks)


async def unindexed(connection: Connection, ids: Sequence[str]) -> list[StoredDocument]:
    rows = await fetch_all(
        connection,
        """select id, version, title, text, shelf, coalesce(watch_only, false) as watch_only
           from documents left join sources using (source)
           where id = any(%s) and state = 'pending'""",
        [list(ids)],
    )
    return [StoredDocument(**row) for row in rows]


async def latest(connection: Connection, document_id: str) -> Document | None:
    rows = await fetch_all(connection, "select * from documents where id = %s", [document_id])
    return Document(**rows[0]) if rows else None


async def texts(connection: Connection, ids: Sequence[str]) -> dict[str, str]:
    """Of those that may be cited."""
    query = """select id, text from documents left join sources using (source)
               where id = any(%s) and state != 'withdrawn' and watch_only is not true"""
    return {row["id"]: row["text"] for row in await fetch_all(connection, query, [list(ids)])}


async def ratings(connection: Connection, ids: Sequence[str]) -> dict[str, str | None]:
    query = "select id, rating from documents where id = any(%s)"
    return {row["id"]: row["rating"] for row in await fetch_all(connection, query, [list(ids)])}


async def surroundings(
    connection: Connection, passage_ids: Sequence[int]
) -> dict[int, tuple[str, str]]:
    """The text just before each passage, and just after it."""
    rows = await fetch_all(
        connection,
        """select passages.id,
                  substr(documents.text, start + 1 - %(reach)s, %(reach)s) as before,
                  substr(documents.text, start + 1 + length(passages.text), %(reach)s) as after
           from passages join documents on documents.id = document_id
           where passages.id = any(%(ids)s) and state = 'indexed'""",
        {"ids": list(passage_ids), "reach": SURROUNDING_CHARACTERS},
    )
    return {row["id"]: (row["before"], row["after"]) for row in rows}


async def index(
    connection: Connection, documents: Sequence[StoredDocument], passages: Sequence[NewPassage]
) -> None:
    """Replace the documents' passages, except where a document has changed since it was read."""
    mark = await advance(connection)
    rows = await fetch_all(
        connection,
        """update documents set state = 'indexed'
           where state = 'pending'
             and (id, version) in (select * from unnest(%s::text[], %s::integer[]))
           returning id""",
        [[document.id for document in documents], [document.version for document in documents]],
    )
    current = {row["id"] for row in rows}
    passages = [passage for passage in passages if passage.document.id in current]
    await _remove_passages(connection, list(current), mark)
    await connection.execute(
        """with new as materialized (
               select new.*, to_tsvector('english', title || ' ' || text) as words
               from unnest(%s::text[], %s::integer[], %s::text[],
                           %s::text[], %s::text[], %s::text[])
                   new (document_id, start, shelf, title, text, embedding)
           ), added as (
               insert into passages (document_id, start, shelf, text, terms, embedding, mark)
               select document_id, start, shelf, text,
                      (select coalesce(sum(cardinality(positions)), 0) from unnest(words)),
                      embedding::halfvec, %s
               from new
               returning id, document_id, start, shelf, terms
           ), posted as (
               insert into postings (shelf, term, passage_id, frequency, terms)
               select shelf, lexeme, id, cardinality(positions), terms
               from added join new using (document_id, start, shelf), unnest(words)
           )
           update shelves set passages = passages + came.count, terms = terms + came.sum
           from (select shelf, count(*), sum(terms) from added group by shelf) came
           where came.shelf = shelves.shelf""",
        [
            [passage.document.id for passage in passages],
            [passage.start for passage in passages],
            [passage.document.shelf for passage in passages],
            [passage.document.title for passage in passages],
            [passage.text for passage in passages],
            [as_sql(passage.embedding) for passage in passages],
            mark,
        ],
    )


async def advance(connection: Connection) -> int:
    """Begin a change to the evidence, and return its mark. Such changes wait for each other."""
    await outbox.put(connection, [outbox.Message.of(EvidenceAdded())])
    corpus = await fetch_one(connection, "update corpus set mark = mark + 1 returning mark")
    return int(corpus["mark"])


async def _remove_passages(connection: Connection, ids: list[str], mark: int) -> None:
    await connection.execute(
        """with removed as (
               delete from passages where document_id = any(%s) returning shelf, terms)
           update shelves set passages = passages - gone.count, terms = terms - gone.sum
           from (select shelf, count(*), sum(terms) from removed group by shelf) gone
           where gone.shelf = shelves.shelf""",
        [ids],
    )
    await revisits.queue_citing(connection, ids, mark)


async def withdraw(connection: Connection, ids_or_urls: Sequence[str]) -> list[str]:
    """Take documents out of the evidence, and return the ids of those that were in it."""
    mark = await advance(connection)
    names = [storable(one) for name in ids_or_urls for one in (name, fact_check_document_id(name))]
    rows = await fetch_all(
        connection,
        """update documents set state = 'withdrawn', version = version + 1
           where state != 'withdrawn' and (
               id = any(%(names)s) or url = any(%(names)s)
               -- An article's ratings go with it.
               or shelf = 'fact_checks' and url in (
                   select url from documents where id = any(%(names)s) and shelf = 'evidence'))
           returning id""",
        {"names": names},
    )
    ids = [row["id"] for row in rows]
    await _remove_passages(connection, ids, mark)
    for document_id in ids:
        await checks.retire(connection, document_id)
    return ids


async def index_again(connection: Connection, ids: Sequence[str]) -> None:
    rows = await fetch_all(
        connection,
        """update documents set state = 'pending', version = version + 1, lane = 'background'
           where id = any(%s) and state != 'withdrawn' returning id as document_id, lane""",
        [list(ids)],
    )
    await outbox.put(connection, [outbox.Message.of(DocumentTask(**row)) for row in rows])


async def hold(connection: Connection, ids: Sequence[str], mark: int) -> bool:
    """Whether they are as they were at the mark. If so they stay so, until the transaction ends."""
    rows = await fetch_all(
        connection,
        """select document_id from passages where document_id = any(%s) and mark <= %s
           order by id for key share""",
        [list(ids), mark],
    )
    return {row["document_id"] for row in rows} == set(ids)


async def fact_checks_at(connection: Connection, url: str | None) -> set[str]:
    query = (
        "select id from documents where url = %s and shelf = 'fact_checks' and state != 'withdrawn'"
    )
    return {row["id"] for row in await fetch_all(connection, query, [url])}


async def is_withdrawn(connection: Connection, document_id: str) -> bool:
    query = "select from documents where id = %s and state = 'withdrawn'"
    return bool(await fetch_all(connection, query, [document_id]))


async def any_pending(connection: Connection) -> bool:
    return bool(
        await fetch_all(connection, "select from documents where state = 'pending' limit 1")
    )


async def fail(connection: Connection, document_id: str) -> None:
    await connection.execute(
        "update documents set state = 'failed' where id = %s and state = 'pending'", [document_id]
    )


async def count(connection: Connection, ids: Sequence[str], state: str) -> int:
    """How many of these documents are pending, indexed or failed."""
    # Few are in the states that matter, so it is cheaper to fetch those than to send all the ids.
    rows = await fetch_all(connection, "select id from documents where state = %s", [state])
    return len({row["id"] for row in rows}.intersection(ids))


async def unfinished(connection: Connection) -> list[DocumentTask]:
    query = "select id as document_id, lane from documents where state = 'pending'"
    return [DocumentTask(**row) for row in await fetch_all(connection, query)]
