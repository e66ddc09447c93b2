"""Every stored vector and the text that it was made from, for when the embedder changes."""

from collections.abc import Mapping

from psycopg import sql

from claimstream.memory.evidence.search import Vector, as_sql
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.rules.stories.membership import OPENING_CHARACTERS
from claimstream.schemas.documents import with_title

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


async def texts(connection: Connection, table: str, after: Id | None, limit: int) -> dict[Id, str]:
    query = sql.SQL(
        "select * from ({}) stored where embedding is not null {} order by id limit {}"
    ).format(
        sql.SQL(_TEXTS[table]), sql.SQL("" if after is None else "and id > {}").format(after), limit
    )
    rows = await fetch_all(connection, query)
    return {
        row["id"]: with_title(row["title"], row["text"], row.get("heading", "")) for row in rows
    }


async def discard_old(connection: Connection, table: str) -> None:
    """Rewrite the table to purge its old row versions.

    Building a new index would otherwise meet their vectors, which may have another length.
    """
    query = sql.SQL("alter table {} alter embedding type halfvec using embedding::text::halfvec")
    await connection.execute(query.format(sql.Identifier(table)))


async def replace(connection: Connection, table: str, vectors: Mapping[Id, Vector]) -> None:
    query = sql.SQL("update {} set embedding = %s::halfvec where id = %s")
    await connection.cursor().executemany(
        query.format(sql.Identifier(table)),
        [(as_sql(vector), row_id) for row_id, vector in vectors.items()],
    )
