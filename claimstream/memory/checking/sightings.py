"""The places where each claim was said, what each waits for, and the answer that each was given."""

from dataclasses import dataclass

from psycopg.types.json import Jsonb
from pydantic import TypeAdapter

from claimstream.identity import source_of
from claimstream.memory.checking import checks
from claimstream.memory.evidence import tombstones
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.schemas.checks import Article
from claimstream.schemas.tasks import AwaitingLlms
from claimstream.schemas.verdicts import Finding, Verdict
from claimstream.text.sentences import Span


@dataclass(frozen=True)
class Sighting:
    check_id: str
    claim_id: str
    text: str
    speaker: str | None = None
    start: int | None = None
    end: int | None = None
    worth: float | None = None
    source: str | None = None
    waiting: bool = False
    standalone: bool = True
    place: str | None = None
    """Identifies where the claim was said, so that repeated checks of an article count once."""
    verdict: Verdict | None = None
    story_finding: Finding | None = None
    """What the other reports of its article's story show."""

    @property
    def in_article(self) -> bool:
        return self.start is not None

    @property
    def span(self) -> Span:
        assert self.start is not None and self.end is not None
        return Span(self.start, self.end)


_SIGHTINGS = TypeAdapter(list[Sighting])
_COLUMNS = """check_id, claim_id, text, speaker, start, "end", standalone, verdict, story_finding"""


async def add(connection: Connection, sighting: Sighting) -> bool:
    """Record where a claim was said, and return whether the sighting is new."""
    added = await connection.execute(
        """insert into sightings
               (check_id, claim_id, text, speaker, start, "end", worth, source, waiting, standalone,
                place)
           values (%(check_id)s, %(claim_id)s, %(text)s, %(speaker)s, %(start)s, %(end)s,
                   %(worth)s, %(source)s, %(waiting)s, %(standalone)s, %(place)s)
           on conflict do nothing""",
        vars(sighting),
    )
    return added.rowcount > 0


async def of_claim(
    connection: Connection, claim_id: str, check_id: str | None = None
) -> list[Sighting]:
    """Return a claim's answered sightings, and its sighting in the given check, answered or not.

    A claim may have been asked on its own thousands of times, so only one such sighting is returned
    for each wording. Retired checks are left out.
    """
    query = f"""with said as (
                    select check_id, text, start, verdict is not null as is_answered
                    from sightings join checks on id = check_id
                    where claim_id = %(claim)s and not retired)
                select {_COLUMNS} from sightings where claim_id = %(claim)s and check_id in (
                    select check_id from said
                    where check_id = %(check)s or is_answered and start is not null
                    union select min(check_id) from said
                    where is_answered and start is null group by text)
                order by check_id"""
    rows = await fetch_all(connection, query, {"claim": claim_id, "check": check_id})
    return _SIGHTINGS.validate_python(rows)


async def of_check(connection: Connection, check_id: str) -> list[Sighting]:
    query = f"select {_COLUMNS} from sightings where check_id = %s order by start, claim_id"
    return _SIGHTINGS.validate_python(await fetch_all(connection, query, [check_id]))


async def is_settled_by_story(connection: Connection, check_id: str, claim_id: str) -> bool:
    query = """select from sightings where check_id = %s and claim_id = %s
               and story_finding ->> 'verdict' in ('supported', 'refuted')"""
    return bool(await fetch_all(connection, query, [check_id, claim_id]))


async def is_from_articles(connection: Connection, claim_id: str) -> bool:
    """Whether every sighting of the claim was picked from an article, so that no one asked it."""
    query = """select from sightings join checks on id = check_id
               where claim_id = %s and (start is null or article ->> 'as_claim' = 'true') limit 1"""
    return not await fetch_all(connection, query, [claim_id])


async def articles(connection: Connection, claim_id: str) -> list[Article]:
    """The articles that made the claim."""
    rows = await fetch_all(
        connection,
        """select article from sightings join checks on id = check_id
           where claim_id = %s and article is not null""",
        [claim_id],
    )
    return [Article(**row["article"]) for row in rows]


async def answer(connection: Connection, check_id: str, verdict: Verdict) -> None:
    """Store the verdict that a check gives for one of its claims."""
    await connection.execute(
        """update sightings set verdict = %s, awaiting_llms = null
           where check_id = %s and claim_id = %s""",
        [Jsonb(verdict.model_dump(mode="json")), check_id, verdict.claim_id],
    )


async def revise_direct_checks(connection: Connection, verdict: Verdict) -> None:
    """Revise every finished check that asked for this exact wording, and log an event for each."""
    await connection.execute(
        """with revised as (
               update sightings set verdict = %(verdict)s from checks
               where id = check_id and claim_id = %(claim)s and text = %(text)s
                 and start is null and verdict is not null and not retired and state = 'done'
               returning id, owner, private, origin)
           insert into events (type, check_id, owner, private, origin, data)
           select 'verdict', id, owner, private, origin, %(verdict)s from revised""",
        {
            "verdict": Jsonb(verdict.model_dump(mode="json")),
            "claim": verdict.claim_id,
            "text": verdict.claim,
        },
    )


async def save_story_finding(
    connection: Connection, check_id: str, claim_id: str, finding: Finding | None
) -> None:
    sources = {source_of(evidence.url) for evidence in finding.evidence} if finding else set()
    await connection.execute(
        """update sightings set story_finding = %s, carried_by = %s
           where check_id = %s and claim_id = %s""",
        [
            finding and Jsonb(finding.model_dump(mode="json")),
            sorted(filter(None, sources)),
            check_id,
            claim_id,
        ],
    )


async def await_llms(connection: Connection, task: AwaitingLlms) -> list[AwaitingLlms]:
    """Park a claim until the rest of its check's claims are ready for the LLMs.

    Return all the check's unanswered claims if this was the last to arrive, and otherwise none.
    """
    task = await tombstones.cleaned(connection, task)
    assert task.check_id
    # Lock the check, so that exactly one of its claims finds that it is the last to arrive.
    await checks.load(connection, task.check_id, lock=True)
    await connection.execute(
        """update sightings set awaiting_llms = %s
           where check_id = %s and claim_id = %s and verdict is null""",
        [Jsonb(task.model_dump(mode="json")), task.check_id, task.claim_id],
    )
    rows = await fetch_all(
        connection,
        """select awaiting_llms from sightings
           where check_id = %s and verdict is null order by start, claim_id""",
        [task.check_id],
    )
    if not all(row["awaiting_llms"] for row in rows):
        return []
    return [AwaitingLlms(**row["awaiting_llms"]) for row in rows]


async def clear_awaiting(connection: Connection, check_id: str | None = None) -> None:
    """Forget the parked claims of one check, or of all unfinished checks if none is named."""
    await connection.execute(
        """update sightings set awaiting_llms = null
           where awaiting_llms is not null and check_id in (
               select id from checks
               where id = %(id)s or (%(id)s::text is null and finished_at is null))""",
        {"id": check_id},
    )
