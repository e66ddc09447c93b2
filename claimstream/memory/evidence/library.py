"""The evidence as an editor browses it."""

from claimstream.identity import fact_check_document_id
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
                  and strpos(lower(unaccented(title || ' ' || coalesce(url, ''))),
                             lower(unaccented(%s))) > 0
                order by retrieved_at desc, id limit %s offset %s) documents
            left join story_reports using (id) order by retrieved_at desc, id""",
        [storable(words), limit, offset],
    )
    return [ListedDocument(**row) for row in rows]


async def find(connection: Connection, document_id: str) -> WholeDocument | None:
    """Find a document by its id, or else a fact-check by the id under which verdicts cite it."""
    ids = [storable(document_id), fact_check_document_id(storable(document_id))]
    rows = await fetch_all(
        connection,
        f"""select {_COLUMNS}, text, credit, locators
            from unnest(%s::text[]) with ordinality _ (id, place) join documents using (id)
            left join story_reports using (id) where state != 'withdrawn' order by place""",
        [ids],
    )
    return WholeDocument(**rows[0]) if rows else None
