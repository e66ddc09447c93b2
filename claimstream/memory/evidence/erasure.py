"""Erases documents: their text, their own checks, and every quote of them."""

from collections.abc import Collection, Sequence
from functools import partial

from psycopg.rows import DictRow

from claimstream.addresses import address_to_show
from claimstream.identity import fact_check_document_id
from claimstream.memory.checking import comparisons, revisits
from claimstream.memory.checking.erasure import delete_checks
from claimstream.memory.evidence import (
    aliases,
    feeds,
    headlines,
    passages,
    quotes,
    stories,
    story_reports,
    tombstones,
)
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.rules.redaction import ERASED, Erased
from claimstream.schemas import topics
from claimstream.schemas.fields import storable


async def erase_documents(connection: Connection, ids_or_urls: Sequence[str]) -> list[str]:
    """Erase documents, whether or not they were withdrawn before, and return their ids.

    Each leaves a withdrawn row with only its id, so that a feed or a search cannot bring it back.
    The claims and reports that quoted it are checked again.
    """
    return await tombstones.exclusively(connection, partial(_erase, connection, ids_or_urls))


async def named(connection: Connection, ids_or_urls: Sequence[str]) -> list[DictRow]:
    """Return the documents with these ids or addresses, and the ratings that their pages gave."""
    names = [storable(key) for name in ids_or_urls for key in (name, address_to_show(name))]
    return await fetch_all(
        connection,
        """with named as (
               select id, url, shelf from documents
               where id = any(%(names)s) or url = any(%(names)s) or id in (
                   -- A fact-check is also known by its own id, unless a document has that one.
                   select %(prefix)s || name from unnest(%(names)s::text[]) name
                   where not exists (select from documents where id = name)))
           select id, title, url, rating, shelf from documents
           where id in (select id from named)
              or shelf = 'fact_checks' and url in (select url from named where shelf = 'evidence')
           order by id""",
        {"names": names, "prefix": fact_check_document_id("")},
    )


async def _erase(connection: Connection, ids_or_urls: Sequence[str]) -> list[str]:
    # With these two locks, no feed or search is storing one of the documents meanwhile.
    await aliases.lock(connection)
    await passages.lock(connection)
    found = await named(connection, ids_or_urls)
    if not (ids := [row["id"] for row in found]):
        return []
    for row in found:
        if row["shelf"] == "statistics":
            await feeds.remove_table(connection, row["id"])
        elif row["shelf"] == "evidence":
            # A feed or a search would give the same page another id.
            await aliases.add(connection, aliases.of_link(row["url"]), row["id"])
    await headlines.remove(connection, [row["url"] for row in found if row["url"]])
    mark = await passages.advance(connection)
    story_ids = await delete_checks(connection, await _own_checks(connection, ids), reviews=True)
    await passages.remove(connection, ids, mark)
    left = await story_reports.remove_reports(connection, ids)
    await comparisons.reopen(connection, left, ids)
    await _bury(connection, ids)
    changed = await quotes.redact(
        connection,
        Erased(
            frozenset(ids),
            names=frozenset(
                row[name] for row in found for name in ("title", "rating") if row[name]
            ),
            urls=frozenset(row["url"] for row in found if row["url"]),
        ),
    )
    await revisits.queue(connection, changed["verdicts"], mark)
    await _compare_again(connection, changed["comparisons"])
    await _announce(connection, changed, story_ids | left)
    return ids


async def _own_checks(connection: Connection, ids: Sequence[str]) -> list[str]:
    """Return the checks that hold a document's text: its feed's, and anyone's of the same page."""
    rows = await fetch_all(
        connection,
        """with erased as (
               select text, case when not exists (
                          select from documents other
                          where other.url = page.url and shelf = 'evidence' and id != all(%(ids)s))
                      then url end as url
               from documents page where id = any(%(ids)s) and shelf = 'evidence')
           select id from checks
           where document_id = any(%(ids)s) or document_id is null and (
               article ->> 'text' in (select text from erased)
               or article ->> 'url' in (select url from erased))""",
        {"ids": list(ids)},
    )
    return [row["id"] for row in rows]


async def _bury(connection: Connection, ids: Sequence[str]) -> None:
    for step in (
        """update documents
           set state = 'withdrawn', version = version + 1,
               title = '', text = %(erased)s, url = null, source = null, published_at = null,
               rating = null, credit = null, locators = '[]',
               origin = null, origin_name = null, given_id = null
           where id = any(%(ids)s)""",
        "delete from edits where document_id = any(%(ids)s)",
        "delete from measures where document_id = any(%(ids)s)",
        "delete from counterparts where document_id = any(%(ids)s)",
    ):
        await connection.execute(step, {"ids": list(ids), "erased": ERASED})


async def _compare_again(connection: Connection, check_ids: Collection[str]) -> None:
    query = "select id from checks where id = any(%s) and not retired"
    current = await fetch_all(connection, query, [list(check_ids)])
    await comparisons.queue(connection, [row["id"] for row in current])


async def _announce(
    connection: Connection, changed: dict[str, set[str]], story_ids: set[str]
) -> None:
    """Announce the stories afresh, and drop the waiting messages that could not be cleaned."""
    # A dead letter's message holds its task as text, and a story's may have a report's title.
    dropped = await fetch_all(
        connection,
        """delete from outbox
           where topic = %(stories)s and key = any(%(keys)s) or topic = %(letters)s and key in (
               select coalesce(check_id, id) from dead_letters where id = any(%(ids)s))
           returning topic, key""",
        {
            "stories": topics.STORIES,
            "keys": list(changed["outbox"]),
            "letters": topics.DEAD_LETTERS,
            "ids": list(changed["dead_letters"]),
        },
    )
    story_ids |= {row["key"] for row in dropped if row["topic"] == topics.STORIES}
    for story_id in sorted(story_ids | await stories.of_checks(connection, changed["sightings"])):
        await stories.announce(connection, story_id)
