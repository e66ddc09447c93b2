"""The checks that a person has asked for."""

from claimstream.addresses import address_to_show
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work.events import VISIBLE, Owner
from claimstream.schemas.checks import Article, PastCheck
from claimstream.schemas.verdicts import Label

OPENING_CHARACTERS = 140


async def of_owner(
    connection: Connection, owner: Owner, limit: int, offset: int
) -> list[PastCheck]:
    rows = await fetch_all(
        connection,
        f"""select id as check_id, state, error, created_at, private, article ->> 'url' as url,
                  case when article is null then 'claim' when given is null then 'article'
                       else 'draft' end as kind,
                  coalesce(nullif(article ->> 'title', ''), left(article ->> 'text', %(opening)s),
                           article ->> 'url', asked.text, '') as title,
                  asked.verdict, report -> 'counts' as counts,
                  case when report -> 'rated' = 'true' then report ->> 'grade' end as grade
           from (select * from checks where owner = %(viewer)s and origin = 'person' and {VISIBLE}
                   and not exists (select from broadcast_lines where check_id = id)
                 order by created_at desc limit %(limit)s offset %(offset)s) checks
           left join lateral (select text, verdict ->> 'verdict' as verdict from sightings
                              where check_id = id and article is null limit 1) asked on true
           order by created_at desc""",
        {"opening": OPENING_CHARACTERS, "limit": limit, "offset": offset} | owner.params,
    )
    for row in rows:
        # A check whose page has not been read is titled with the address to fetch.
        if row["title"] == row["url"]:
            row["title"] = address_to_show(row["title"])
    return [PastCheck(**row) for row in rows]


async def subject(connection: Connection, check_id: str) -> Article | str:
    """Return what a check was asked about: its article, or the text of its claim."""
    row = await fetch_one(
        connection,
        """select article, (select min(text) from sightings where check_id = id) as claim
           from checks where id = %s""",
        [check_id],
    )
    if not row["article"]:
        return str(row["claim"])
    article = Article(**row["article"])
    article.url = article.url and address_to_show(article.url)
    return article


async def overall_verdicts(connection: Connection, check_id: str) -> dict[str, Label]:
    """Return the latest label of each of a check's claims, as the claim's own page shows it."""
    rows = await fetch_all(
        connection,
        """select id, label from sightings join claims on id = sightings.claim_id
           join verdicts on verdicts.claim_id = id and verdicts.revision = claims.revision
           where check_id = %s""",
        [check_id],
    )
    return {row["id"]: row["label"] for row in rows}
