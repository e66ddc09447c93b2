"""The index of the last few days' headlines. It is searched by words, and holds no vectors."""

from collections.abc import Collection, Sequence

from claimstream.identity import digest, page_key
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.schemas.documents import Headline
from claimstream.text.words import content

FREQUENT = 3_000
"""A word that more headlines have is not searched for."""
FOUND = 40


async def add(connection: Connection, found: Sequence[Headline]) -> None:
    new = {_key(headline.url): headline for headline in found}
    await connection.execute(
        """insert into headlines (key, url, title, published_at, is_from_gdelt, terms)
           select key, url, title, published_at, is_from_gdelt, string_to_array(terms, ' ')
           from unnest(%s::bigint[], %s::text[], %s::text[], %s::timestamptz[], %s::boolean[],
                       %s::text[]) new (key, url, title, published_at, is_from_gdelt, terms)
           where not exists (select from headlines where key = new.key)
           order by key on conflict do nothing""",
        [
            list(new),
            *([headline[field] for headline in new.values()] for field in range(4)),
            [" ".join(content(headline.title)) for headline in new.values()],
        ],
    )


async def remove(connection: Connection, urls: Collection[str]) -> None:
    await connection.execute("delete from headlines where key = any(%s)", [[*map(_key, urls)]])


async def are_followed(connection: Connection) -> bool:
    query = "select exists (select from feeds where kind = 'headlines') as followed"
    return bool((await fetch_one(connection, query))["followed"])


async def count(connection: Connection) -> int:
    """Return about how many there are. The oldest go first, so their ids have few gaps."""
    query = "select coalesce(max(id) - min(id) + 1, 0) as count from headlines"
    return int((await fetch_one(connection, query))["count"])


async def search(connection: Connection, terms: dict[str, float]) -> list[Headline]:
    """Return the headlines that have most of the terms, by each one's weight and rarity."""
    # A scan that stops at a limit looks cheap to the planner, but is not for a rare word.
    await connection.execute("set local enable_seqscan = off; set local jit = off")
    rows = await fetch_all(
        connection,
        """with holders as materialized (
               select weight, array(select id from headlines where terms @> array[term]
                                    limit %(frequent)s) as ids
               from unnest(%(terms)s::text[], %(weights)s::real[]) wanted (term, weight)
           ), best as (
               select id, sum(weight * ln(1 + %(count)s::real / cardinality(ids))) as score
               from holders, unnest(ids) id where cardinality(ids) < %(frequent)s
               group by id order by score desc, id desc limit %(most)s)
           select url, title, published_at, is_from_gdelt from best join headlines using (id)
           order by score desc, id desc""",
        {
            "terms": list(terms),
            "weights": list(terms.values()),
            "count": await count(connection),
            "frequent": FREQUENT,
            "most": FOUND,
        },
    )
    return [Headline(**row) for row in rows]


def _key(url: str) -> int:
    return int(digest(page_key(url))[:15], 16)
