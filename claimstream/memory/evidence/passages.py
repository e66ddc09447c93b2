"""Passages, their postings and their vectors: what makes documents searchable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from psycopg import sql

from claimstream.memory.checking import revisits
from claimstream.memory.evidence.search import Vector, as_sql
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work import outbox
from claimstream.rules.stories.membership import OPENING_CHARACTERS
from claimstream.schemas.documents import Shelf, with_title
from claimstream.schemas.locators import Locator
from claimstream.schemas.tasks import EvidenceAdded

SURROUNDING_CHARACTERS = 600

Id = int | str

_TEXTS = {
    "passages": """select passages.id, title, heading, passages.text, embedding
                   from passages join documents on documents.id = document_id""",
    "claims": "select id, '' as title, coalesce(reading, text) as text, embedding from claims",
    "story_reports": f"""select id, title, left(text, {OPENING_CHARACTERS}) as text, embedding
                         from story_reports join documents using (id)""",
    "comparisons": f"""select id, coalesce(article ->> 'title', '') as title, embedding,
                              left(article ->> 'text', {OPENING_CHARACTERS}) as text
                       from comparisons join checks using (id)""",
    "watchlists": "select id, '' as title, query as text, embedding from watchlists",
}
TABLES = tuple(_TEXTS)


@dataclass(frozen=True)
class StoredDocument:
    id: str
    version: int
    title: str
    text: str
    shelf: Shelf
    watch_only: bool = False
    url: str | None = None
    published_at: datetime | None = None
    passages_indexed: int = 0


@dataclass(frozen=True)
class NewPassage:
    document: StoredDocument
    start: int
    text: str
    embedding: Vector
    heading: str = ""


@dataclass(frozen=True)
class Step:
    """A batch of a document's passages, which follows its first `document.passages_indexed`."""

    document: StoredDocument
    passages: Sequence[NewPassage]
    is_last: bool


@dataclass(frozen=True)
class Surroundings:
    before: str = ""
    after: str = ""
    start: int = 0
    """The passage's offset in its document."""
    locators: Sequence[Locator] = ()
    """The locators of the whole document, not only of this passage."""


async def surroundings(
    connection: Connection, passage_ids: Sequence[int]
) -> dict[int, Surroundings]:
    """Return the text just before and after each passage, and its position, by passage id."""
    rows = await fetch_all(
        connection,
        """select passages.id, document_id, start,
                  substr(documents.text, start + 1 - %(reach)s, %(reach)s) as before,
                  substr(documents.text, start + 1 + length(passages.text), %(reach)s) as after,
                  case when row_number() over (partition by document_id) = 1 then locators end
                  as locators
           from passages join documents on documents.id = document_id
           where passages.id = any(%(ids)s) and state = 'indexed'""",
        {"ids": list(passage_ids), "reach": SURROUNDING_CHARACTERS},
    )
    locators = {
        row["document_id"]: [Locator(**locator) for locator in row["locators"]]
        for row in rows
        if row["locators"]
    }
    return {
        row["id"]: Surroundings(
            row["before"], row["after"], row["start"], locators.get(row["document_id"], ())
        )
        for row in rows
    }


async def index(connection: Connection, steps: Sequence[Step]) -> list[Step]:
    """Store the steps' passages and postings, and return the steps that were stored.

    A step is skipped if its document has changed, or been indexed further, since it was read. A
    document's first step removes the passages of its earlier version.
    """
    mark = await advance(connection)
    rows = await fetch_all(
        connection,
        """update documents
           set passages_indexed = case when is_last then 0 else passages_indexed + added end,
               state = case when is_last then 'indexed' else state end
           from unnest(%s::text[], %s::integer[], %s::integer[], %s::integer[], %s::boolean[])
               step (document, read, begun, added, is_last)
           where state = 'pending' and (id, version, passages_indexed) = (document, read, begun)
           returning id""",
        [
            [step.document.id for step in steps],
            [step.document.version for step in steps],
            [step.document.passages_indexed for step in steps],
            [len(step.passages) for step in steps],
            [step.is_last for step in steps],
        ],
    )
    current = {row["id"] for row in rows}
    taken = [step for step in steps if step.document.id in current]
    passages = [passage for step in taken for passage in step.passages]
    starting = [step.document.id for step in taken if not step.document.passages_indexed]
    await remove(connection, starting, mark)
    await connection.execute(
        """with new as materialized (
               select new.*,
                      to_tsvector('english', unaccented(concat_ws(' ', title, heading, text)))
                          as words
               from unnest(%s::text[], %s::integer[], %s::text[],
                           %s::text[], %s::text[], %s::text[], %s::text[])
                   new (document_id, start, shelf, title, heading, text, embedding)
           ), added as (
               insert into passages (document_id, start, shelf, heading, text, terms, embedding,
                                     mark)
               select document_id, start, shelf, heading, text,
                      (select coalesce(sum(cardinality(positions)), 0) from unnest(words)),
                      embedding::halfvec, %s
               from new
               returning id, document_id, start, shelf, terms
           ), posted as (
               insert into postings (shelf, term, passage_id, frequency, terms)
               select shelf, lexeme, id, cardinality(positions), terms
               from added join new using (document_id, start, shelf), unnest(words)
               returning shelf, term
           ), counted as (
               insert into vocabulary as old
               select shelf, term, count(*) from posted group by shelf, term
               on conflict (shelf, term) do update set holders = old.holders + excluded.holders
           )
           update shelves set passages = passages + came.count, terms = terms + came.sum
           from (select shelf, count(*), sum(terms) from added group by shelf) came
           where came.shelf = shelves.shelf""",
        [
            [passage.document.id for passage in passages],
            [passage.start for passage in passages],
            [passage.document.shelf for passage in passages],
            [passage.document.title for passage in passages],
            [passage.heading for passage in passages],
            [passage.text for passage in passages],
            [as_sql(passage.embedding) for passage in passages],
            mark,
        ],
    )
    return taken


async def lock(connection: Connection) -> None:
    """Take the lock that `advance` takes, without beginning a change.

    Call it before writing documents in a transaction that goes on to index or remove them.
    Otherwise it takes its locks in the opposite order to other transactions, and they can deadlock.
    """
    await connection.execute("select from corpus for update")


async def advance(connection: Connection) -> int:
    """Begin a change to the evidence, and return its mark. Such changes wait for each other."""
    await outbox.put(connection, [outbox.Message.of(EvidenceAdded())])
    corpus = await fetch_one(connection, "update corpus set mark = mark + 1 returning mark")
    return int(corpus["mark"])


async def remove(connection: Connection, ids: list[str], mark: int) -> None:
    """Delete the documents' passages, and queue a revisit of the claims that used them."""
    await connection.execute(
        """with removed as (
               delete from passages where document_id = any(%s) returning id, shelf, terms
           ), lost as (
               select postings.shelf, term, count(*) from removed join postings on passage_id = id
               group by postings.shelf, term
           ), forgotten as (
               delete from vocabulary known using lost
               where (known.shelf, known.term) = (lost.shelf, lost.term) and holders <= count
           ), lessened as (
               update vocabulary known set holders = holders - count from lost
               where (known.shelf, known.term) = (lost.shelf, lost.term) and holders > count
           )
           update shelves set passages = passages - gone.count, terms = terms - gone.sum
           from (select shelf, count(*), sum(terms) from removed group by shelf) gone
           where gone.shelf = shelves.shelf""",
        [ids],
    )
    await revisits.queue_citing(connection, ids, mark)


async def changed_since(connection: Connection, ids: Sequence[str], mark: int) -> set[str]:
    """The documents that came, or were indexed again, after the mark."""
    query = "select distinct document_id from passages where document_id = any(%s) and mark > %s"
    return {row["document_id"] for row in await fetch_all(connection, query, [list(ids), mark])}


async def hold(connection: Connection, ids: Sequence[str], mark: int) -> bool:
    """Return whether all the documents still have passages that were indexed by the mark.

    Those passages cannot be deleted until the transaction ends.
    """
    rows = await fetch_all(
        connection,
        """select document_id from passages where document_id = any(%s) and mark <= %s
           order by id for key share""",
        [list(ids), mark],
    )
    return {row["document_id"] for row in rows} == set(ids)


async def drop_indexes(connection: Connection) -> None:
    """Drop the vector indexes and forget the embedder, so that `adopt_embedder` rebuilds them."""
    await connection.execute("update installation set embedder = null")
    rows = await fetch_all(
        connection,
        """select indexname from pg_indexes
           where schemaname = current_schema and tablename in ('passages', 'claims')
             and indexdef like '%hnsw%'""",
    )
    for row in rows:
        await connection.execute(sql.SQL("drop index {}").format(sql.Identifier(row["indexname"])))


async def embedded_texts(
    connection: Connection, table: str, after: Id | None, limit: int
) -> dict[Id, str]:
    query = sql.SQL(
        "select * from ({}) stored where embedding is not null {} order by id limit {}"
    ).format(
        sql.SQL(_TEXTS[table]), sql.SQL("" if after is None else "and id > {}").format(after), limit
    )
    rows = await fetch_all(connection, query)
    return {
        row["id"]: with_title(row["title"], row["text"], row.get("heading", "")) for row in rows
    }


async def discard_old_vectors(connection: Connection, table: str) -> None:
    """Rewrite the table to purge its old row versions.

    Building a new index would otherwise meet their vectors, which may have another length.
    """
    query = sql.SQL("alter table {} alter embedding type halfvec using embedding::text::halfvec")
    await connection.execute(query.format(sql.Identifier(table)))


async def replace_vectors(connection: Connection, table: str, vectors: Mapping[Id, Vector]) -> None:
    query = sql.SQL("update {} set embedding = %s::halfvec where id = %s")
    await connection.cursor().executemany(
        query.format(sql.Identifier(table)),
        [(as_sql(vector), row_id) for row_id, vector in vectors.items()],
    )
