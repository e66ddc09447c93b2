"""The evidence as an editor browses it."""

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.schemas.fields import storable
from claimstream.schemas.library import ListedDocument, WholeDocument

_COLUMNS = """id, title, url, source, documents.published_at, retrieved_at, state, shelf, rating,
    left(text, 200) as opening, story_id,
    (select id from checks where document_id = documents.id and not retired limit 1) as check_id"""


async def listed(
    connection: Connection, words: str, limit: int, offset: int
) -> list[ListedDocument]:
    """Return a page of the documents whose title or URL contains `words`, newest first."""
    rows = await fetch_all(
        connection,
        f"""select {_COLUMNS} from (
                select * from documents where state != 'withdrawn'
                  and strpos(lower(title || ' ' || coalesce(url, '')), lower(%s)) > 0
                order by retrieved_at desc, id limit %s offset %s) documents
            left join story_reports using (id) order by retrieved_at desc, id""",
        [storable(words), limit, offset],
    )
    return [ListedDocument(**row) for row in rows]


async def find(connection: Connection, document_id: str) -> WholeDocument | None:
    query = f"""select {_COLUMNS}, text, credit from documents left join story_reports using (id)
                where id = %s and state != 'withdrawn'"""
    rows = await fetch_all(connection, query, [storable(document_id)])
    return WholeDocument(**rows[0]) if rows else None
