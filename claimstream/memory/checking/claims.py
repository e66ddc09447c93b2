"""Claims, and every revision of their verdicts.

To avoid deadlocks, a transaction writes claims first, in order of id, and checks after them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from psycopg.types.json import Jsonb

from claimstream import identity
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence.tombstones import NO_ERASURE
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work import metrics, outbox
from claimstream.memory.work.events import Owner
from claimstream.rules.extraction.statements import Statement
from claimstream.schemas import topics
from claimstream.schemas.checks import Claim
from claimstream.schemas.dossiers import Dossier, LlmVotes, Research
from claimstream.schemas.locators import Medium
from claimstream.schemas.tasks import Mark
from claimstream.schemas.verdicts import Resolved, Verdict


@dataclass(frozen=True)
class Run:
    """One pass of retrieval and reading for a claim."""

    mark: Mark
    dossier: Dossier
    method: str

    def is_current(self, mark: Mark, method: str) -> bool:
        """Whether a new run would read the same evidence in the same way."""
        is_same = self.mark.evidence >= mark.evidence and self.mark.sightings == mark.sightings
        return self.method == method and is_same and not self.dossier.lacks

    @property
    def cited(self) -> list[str]:
        """The ids of the documents that the run used. A change to any of them causes a revisit."""
        rated = [
            identity.fact_check_document_id(match.fact_check_id) for match in self.dossier.matches
        ]
        read = [*self.dossier.readings, *self.dossier.citations]
        table = [self.dossier.table.evidence.document_id] if self.dossier.table else []
        return sorted({*rated, *table, *(passage.document_id for passage in read)})


@dataclass(frozen=True)
class StoredClaim:
    id: str
    text: str
    reading: str
    """The text as the models read it, with the references in `context` resolved."""
    context: list[Resolved]
    claim_date: date | None
    private: bool
    run: Run | None
    verdict: Verdict | None
    model: str | None
    research: Research | None
    llm_votes: LlmVotes | None
    is_watched: bool
    transcribed_from: Medium | None


def id_of(claim: Claim, owner: Owner, scope: str | None = None) -> str:
    private_owner = owner.name if owner.private else None
    return identity.claim_id(
        claim.claim, claim.claim_date, model=claim.model, private_owner=private_owner, scope=scope
    )


async def register(connection: Connection, claims: Sequence[Claim], owner: Owner) -> None:
    await connection.cursor().executemany(
        """insert into claims (id, cluster, text, claim_date, model, owner, private)
           select id, id, %s, %s, %s, %s, %s from (values (%s)) new (id) on conflict do nothing""",
        [
            (
                claim.claim,
                claim.claim_date,
                claim.model,
                owner.name,
                owner.private,
                id_of(claim, owner),
            )
            for claim in sorted(claims, key=lambda claim: id_of(claim, owner))
        ],
    )


async def register_statement(
    connection: Connection,
    claim_id: str,
    statement: Statement,
    occasion: datetime | None,
    check: StoredCheck,
) -> None:
    await connection.execute(
        """insert into claims
               (id, cluster, text, reading, context, claim_date, occasion, model, owner, private,
                transcribed_from)
           values (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s) on conflict do nothing""",
        [
            claim_id,
            claim_id,
            statement.text,
            statement.reading,
            Jsonb([dict(resolved) for resolved in statement.context]),
            statement.about,
            occasion,
            check.model,
            check.owner.name,
            check.owner.private,
            check.article and check.article.transcribed_from,
        ],
    )


def announcement(claim_id: str, claim: Claim, installation: str) -> outbox.Message:
    """Return the message that tells the public topic that this installation checks the claim."""
    message = topics.ClaimMessage(**dict(claim), installation=installation)
    return outbox.Message.public(topics.CLAIMS, claim_id, message)


async def load(connection: Connection, claim_id: str, *, lock: bool = False) -> StoredClaim:
    claim = await find(connection, claim_id, lock=lock)
    assert claim, "the claim has been deleted"
    return claim


async def find(connection: Connection, claim_id: str, *, lock: bool = False) -> StoredClaim | None:
    if lock:
        query = f"select from claims, {NO_ERASURE} where id = %s for no key update of claims"
        await connection.execute(query, [claim_id])
    rows = await fetch_all(
        connection,
        """select text, claim_date, private, claims.evidence_mark, sightings_mark, dossier, method,
                  verdict, model, research, llm_votes,
                  searched_mark is not null and not resting as is_watched,
                  coalesce(reading, text) as reading, context, transcribed_from
           from claims left join verdicts on claim_id = id and verdicts.revision = claims.revision
           where id = %s""",
        [claim_id],
    )
    if not rows:
        return None
    (row,) = rows
    run = verdict = None
    if row["verdict"]:
        mark = Mark(evidence=row["evidence_mark"], sightings=row["sightings_mark"])
        run = Run(mark, Dossier(**row["dossier"]), row["method"])
        verdict = Verdict(**row["verdict"])
    return StoredClaim(
        **{name: row[name] for name in ("text", "claim_date", "private", "model", "is_watched")},
        id=claim_id,
        transcribed_from=row["transcribed_from"],
        reading=row["reading"],
        context=[Resolved(**resolved) for resolved in row["context"]],
        run=run,
        verdict=verdict,
        research=row["research"] and Research(**row["research"]),
        llm_votes=row["llm_votes"] and LlmVotes(**row["llm_votes"]),
    )


async def mark(connection: Connection, claim_id: str) -> Mark:
    """Return the evidence and sightings that a run starting now is sure to see.

    Only sightings in articles are counted, because only those can rule evidence out.
    """
    row = await fetch_one(
        connection,
        """select mark as evidence, (select count(start) from sightings where claim_id = %s)
                  as sightings
           from corpus""",
        [claim_id],
    )
    return Mark(**row)


async def watch(connection: Connection, claim_id: str, mark: int) -> None:
    """From now on, passages newer than the mark are matched against the claim."""
    await connection.execute(
        """update claims set searched_mark = coalesce(searched_mark, %s), resting = false
           where id = %s""",
        [mark, claim_id],
    )


async def pause_watch(connection: Connection, claim_id: str) -> None:
    """Spare a new claim a revisit for the pages that its own research is about to read."""
    query = "update claims set searched_mark = null where id = %s and revision = 0"
    await connection.execute(query, [claim_id])


async def unwatch_if_unused(connection: Connection, claim_id: str) -> bool:
    """Stop watching a claim that has no live check and no review. Return whether it was stopped."""
    stopped = await connection.execute(
        """update claims set searched_mark = null
           where id = %s and not exists (select from reviews where claim_id = id) and not exists (
               select from sightings join checks on checks.id = check_id
               where claim_id = claims.id and not retired
                 and state not in ('failed', 'cancelled'))""",
        [claim_id],
    )
    return stopped.rowcount > 0


async def save_run(connection: Connection, claim_id: str, run: Run, least_relevance: float) -> None:
    dossier = run.dossier.model_dump(mode="json", exclude={"candidates", "research"})
    await connection.execute(
        """update claims
           set evidence_mark = %s, sightings_mark = %s, dossier = %s, method = %s,
               least_relevance = %s, searched_mark = %s, missing = %s, resting = false
           where id = %s""",
        [
            run.mark.evidence,
            run.mark.sightings,
            Jsonb(dossier),
            run.method,
            least_relevance,
            run.mark.evidence,
            run.dossier.lacks,
            claim_id,
        ],
    )
    await connection.execute("delete from citations where claim_id = %s", [claim_id])
    await connection.execute(
        "insert into citations select %s, unnest(%s::text[])", [claim_id, run.cited]
    )


async def save_research(connection: Connection, claim_id: str, research: Research) -> None:
    record = Jsonb(research.model_dump(mode="json"))
    await connection.execute("update claims set research = %s where id = %s", [record, claim_id])


async def save_llm_votes(connection: Connection, claim_id: str, votes: LlmVotes) -> None:
    record = Jsonb(votes.model_dump(mode="json"))
    await connection.execute("update claims set llm_votes = %s where id = %s", [record, claim_id])


async def save_revision(connection: Connection, verdict: Verdict, mark: Mark) -> None:
    await connection.execute(
        "insert into verdicts values (%s, %s, %s, %s)",
        [verdict.claim_id, verdict.revision, mark.evidence, Jsonb(verdict.model_dump(mode="json"))],
    )
    await metrics.count(connection, {("verdicts", verdict.verdict): 1})
    await connection.execute(
        "update claims set revision = %s where id = %s", [verdict.revision, verdict.claim_id]
    )


async def revision_mark(connection: Connection, verdict: Verdict) -> int:
    """Return the mark of the evidence on which this revision of a verdict was made."""
    query = "select evidence_mark from verdicts where claim_id = %s and revision = %s"
    row = await fetch_one(connection, query, [verdict.claim_id, verdict.revision])
    return int(row["evidence_mark"])
