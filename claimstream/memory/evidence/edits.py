"""The changes that outlets have made to facts in their articles."""

from collections.abc import Sequence

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.schemas.edits import Edit

MOST_LISTED = 50

STANDS = r"""not exists (select from documents article where article.id = edits.document_id
    and strpos(regexp_replace(article.text, '\s', ' ', 'g'), edits.was) > 0)"""
"""SQL that is true of a row of `edits` unless the article has the old sentence again."""

UNNOTED = """from edits join checks edited using (document_id)
    join sightings reworded on reworded.check_id = edited.id and not edited.retired
    where reworded.claim_id = claims.id and not is_noted and strpos(edits.now, reworded.text) > 0"""
"""SQL for the edits without a note that gave a row of `claims` its words."""


async def add(connection: Connection, made: Sequence[Edit]) -> None:
    await connection.cursor().executemany(
        """insert into edits (document_id, was, now, was_words, now_words, is_noted, claim_id)
           values (%(document_id)s, %(was)s, %(now)s, %(was_words)s, %(now_words)s, %(is_noted)s,
                   %(claim_id)s)""",
        [dict(edit) for edit in made],
    )


async def note(connection: Connection, document_id: str) -> None:
    """Count an article's earlier edits as noted, since a note often follows them."""
    query = "update edits set is_noted = true where document_id = %s"
    await connection.execute(query, [document_id])


async def of_documents(connection: Connection, document_ids: Sequence[str]) -> list[Edit]:
    """Return the articles' edits: those that mend a claim first, and otherwise the newest."""
    return await _where(connection, "document_id = any(%s)", list(document_ids))


async def mending(connection: Connection, claim_id: str) -> list[Edit]:
    """Return the edits that have mended the claim, in any wording of its row."""
    condition = f"""{STANDS} and claim_id in (
        select id from claims where cluster = (select cluster from claims where id = %s))"""
    return await _where(connection, condition, claim_id)


async def unnoted(connection: Connection, claim_id: str) -> list[Edit]:
    """Return the edits without a note that gave the claim its words."""
    ids = f"select edit from claims, lateral (select edits.id {UNNOTED}) _ (edit) where id = %s"
    return await _where(connection, f"edits.id in ({ids})", claim_id)


async def _where(connection: Connection, condition: str, value: object) -> list[Edit]:
    rows = await fetch_all(
        connection,
        f"""select edits.*, source from edits join documents on documents.id = document_id
            where {condition} and state != 'withdrawn'
            order by claim_id is null, edits.id desc limit {MOST_LISTED}""",
        [value],
    )
    return [Edit(**row) for row in rows]
