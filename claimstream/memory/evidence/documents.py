"""Documents, from their arrival to their withdrawal, and as an editor browses them."""

from collections.abc import Sequence

from psycopg.types.json import Jsonb

from claimstream.addresses import address_to_show
from claimstream.identity import digest, fact_check_document_id, page_key, source_of
from claimstream.memory.checking import checks
from claimstream.memory.evidence import aliases, passages, stories, story_reports
from claimstream.memory.evidence.passages import StoredDocument
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work import outbox
from claimstream.schemas.documents import Document, ListedDocument, WholeDocument
from claimstream.schemas.fields import storable
from claimstream.schemas.tasks import DocumentTask, Lane

_COLUMNS = """id, title, url, source, documents.published_at, retrieved_at, state, shelf, rating,
    left(text, 200) as opening, story_id,
    (select id from checks where document_id = documents.id and not retired limit 1) as check_id"""


async def add(
    connection: Connection, documents: Sequence[Document], lane: Lane, *, found: bool = False
) -> int:
    """Like `store`, but return how many were new or changed."""
    return len(await store(connection, documents, lane, found=found))


async def store(
    connection: Connection, documents: Sequence[Document], lane: Lane, *, found: bool = False
) -> set[str]:
    """Store documents and queue them for indexing. Return the ids of the new and the changed.

    Each overwrites any that has its id. Where ids come from outside, use `editions.Adder`.
    """
    latest = {document.id: document for document in documents}.values()
    rows = await fetch_all(
        connection,
        """insert into documents as old
               (id, title, text, url, source, published_at, shelf, rating, credit, locators,
                transcribed_from, vouched, lane, found)
           select *, %s, %s
           from unnest(%s::text[], %s::text[], %s::text[], %s::text[], %s::text[],
                       %s::timestamptz[], %s::text[], %s::text[], %s::text[], %s::jsonb[],
                       %s::text[], %s::boolean[]) new
           order by 1
           on conflict (id) do update
           set title = excluded.title, text = excluded.text, url = excluded.url,
               source = excluded.source, published_at = excluded.published_at, lane = excluded.lane,
               shelf = excluded.shelf, rating = excluded.rating, credit = excluded.credit,
               locators = excluded.locators, transcribed_from = excluded.transcribed_from,
               found = excluded.found,
               vouched = excluded.vouched or old.vouched and (old.text, old.rating)
                   is not distinct from (excluded.text, excluded.rating),
               retrieved_at = now(), version = old.version + 1, state = 'pending',
               passages_indexed = 0
           where old.state in ('failed', 'withdrawn') or old.found != excluded.found
              or old.locators != excluded.locators or excluded.vouched and not old.vouched
              or (old.title, old.text, old.url, old.published_at, old.rating) is distinct from (
                  excluded.title, excluded.text, excluded.url, excluded.published_at,
                  excluded.rating)
           returning id""",
        [
            lane,
            found,
            [document.id for document in latest],
            [document.title for document in latest],
            [document.text for document in latest],
            [document.url for document in latest],
            [source_of(document.url) for document in latest],
            [document.published_at for document in latest],
            [document.shelf for document in latest],
            [document.rating for document in latest],
            [document.credit for document in latest],
            [Jsonb([dict(locator) for locator in document.locators]) for document in latest],
            [document.transcribed_from for document in latest],
            [document.vouched for document in latest],
        ],
    )
    tasks = [DocumentTask(lane=lane, document_id=row["id"]) for row in rows]
    await outbox.put(connection, map(outbox.Message.of, tasks))
    return {task.document_id for task in tasks}


async def wanted(connection: Connection, found: Sequence[Document]) -> list[Document]:
    """Return the search results that should be stored.

    Live search never overwrites a document that the operator or a feed supplied, restores a
    withdrawn one, or stores from a watch-only source. Unchanged documents are left out too.
    """
    rows = await fetch_all(
        connection,
        """select new.id from unnest(%s::text[], %s::text[], %s::text[], %s::text[])
                   new (id, text, source, rating)
           where not exists (select from sources where source = new.source and watch_only)
             and not exists (
                 select from documents old where old.id = new.id and (
                     not found or state = 'withdrawn'
                     or state = 'indexed'
                        and (old.text, old.rating) is not distinct from (new.text, new.rating)))""",
        [
            [document.id for document in found],
            [document.text for document in found],
            [source_of(document.url) for document in found],
            [document.rating for document in found],
        ],
    )
    ids = {row["id"] for row in rows}
    return [document for document in found if document.id in ids]


async def stored_or_barred(connection: Connection, urls: Sequence[str]) -> set[str]:
    """Return the addresses of the pages that are stored, withdrawn or from watch-only sources."""
    rows = await fetch_all(
        connection,
        """select url from unnest(%s::text[], %s::text[], %s::text[], %s::text[])
               page (url, id, alias, source)
           where exists (select from documents where id = page.id)
              or exists (select from aliases where alias = page.alias)
              or exists (select from sources where source = page.source and watch_only)""",
        [
            list(urls),
            [digest("page", page_key(url)) for url in urls],
            [next(iter(aliases.of_link(url)), None) for url in urls],
            [source_of(url) for url in urls],
        ],
    )
    return {row["url"] for row in rows}


async def unindexed(connection: Connection, ids: Sequence[str]) -> list[StoredDocument]:
    rows = await fetch_all(
        connection,
        """select id, version, title, text, shelf, url, published_at, passages_indexed,
                  coalesce(watch_only, false) as watch_only
           from documents left join sources using (source)
           where id = any(%s) and state = 'pending'""",
        [list(ids)],
    )
    return [StoredDocument(**row) for row in rows]


async def latest(connection: Connection, document_id: str) -> Document | None:
    rows = await fetch_all(connection, "select * from documents where id = %s", [document_id])
    return Document(**rows[0]) if rows else None


async def texts(connection: Connection, ids: Sequence[str]) -> dict[str, str]:
    """Return the texts by id, leaving out withdrawn documents and those of watch-only sources."""
    query = """select id, text from documents left join sources using (source)
               where id = any(%s) and state != 'withdrawn' and watch_only is not true"""
    return {row["id"]: row["text"] for row in await fetch_all(connection, query, [list(ids)])}


async def withdraw(connection: Connection, ids_or_urls: Sequence[str]) -> list[str]:
    """Take documents out of the evidence, and return the ids of those that were in it."""
    mark = await passages.advance(connection)
    names = [
        storable(key)
        for name in ids_or_urls
        for key in (name, address_to_show(name), fact_check_document_id(name))
    ]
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
    await passages.remove(connection, ids, mark)
    for document_id in ids:
        await checks.retire(connection, document_id)
    await stories.changed(connection, await story_reports.remove_reports(connection, ids), ids)
    return ids


async def index_again(connection: Connection, ids: Sequence[str]) -> None:
    rows = await fetch_all(
        connection,
        """update documents
           set state = 'pending', version = version + 1, lane = 'background', passages_indexed = 0
           where id = any(%s) and state != 'withdrawn' returning id as document_id, lane""",
        [list(ids)],
    )
    await outbox.put(connection, [outbox.Message.of(DocumentTask(**row)) for row in rows])


async def fact_checks_at(connection: Connection, url: str | None) -> set[str]:
    query = (
        "select id from documents where url = %s and shelf = 'fact_checks' and state != 'withdrawn'"
    )
    return {row["id"] for row in await fetch_all(connection, query, [url])}


async def fact_checks_among(connection: Connection, ids: Sequence[str]) -> set[str]:
    """The pages that come from a fact-checker, or that rate a claim."""
    query = """select id from documents page left join sources using (source)
               where id = any(%s) and (tier = 'fact-checker' or exists (
                   select from documents where url = page.url and shelf = 'fact_checks'))"""
    return {row["id"] for row in await fetch_all(connection, query, [list(ids)])}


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
    """Return how many of these documents are in the given state."""
    # Few are in the states that matter, so it is cheaper to fetch those than to send all the ids.
    rows = await fetch_all(connection, "select id from documents where state = %s", [state])
    return len({row["id"] for row in rows}.intersection(ids))


async def unfinished(connection: Connection) -> list[DocumentTask]:
    query = "select id as document_id, lane from documents where state = 'pending'"
    return [DocumentTask(**row) for row in await fetch_all(connection, query)]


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


async def whole(connection: Connection, document_id: str) -> WholeDocument | None:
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
