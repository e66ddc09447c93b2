"""Accepts a check for someone who is waiting, answers it at once if it can, and waits otherwise."""

import uuid
from collections.abc import Awaitable, Callable

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.identity import digest
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.checking.submissions import submit
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import events, outbox
from claimstream.memory.work.events import Owner
from claimstream.models import linear
from claimstream.processors.claims import revisions, routes
from claimstream.rules.verdict.clusters import reworded
from claimstream.rules.verdict.finding import decide, differs, run_details
from claimstream.schemas.checks import Article, Check, Claim
from claimstream.schemas.tasks import Classified


async def answer_repeat(
    connection: Connection, check: StoredCheck, asked: Claim, context: Context
) -> bool:
    """Store the check as done, or return False if the stages might say anything new."""
    claim_id = claims.id_of(asked, check.owner)
    # The lock keeps a revision from passing this check by.
    claim = await claims.find(connection, claim_id, lock=True)
    if not (claim and claim.run and claim.verdict and claim.is_watched):
        return False
    run, verdict = claim.run, claim.verdict
    if context.llms.for_check(check):
        return False
    if not run.is_current(await claims.mark(connection, claim_id), context.method):
        return False
    dossier = run.dossier.model_copy()
    dossier.research = claim.research
    finding = decide(claim.text, dossier, linear.load("verdict", context.settings.weights))
    search = await routes.reach(connection, check, context)
    task = Classified(
        lane=check.lane, claim_id=claim_id, text=asked.claim, dossier=dossier, search=search
    )
    if differs(verdict, finding) or routes.needs_research(task, context):
        return False
    if not await checks.add(connection, check):
        return True
    given = reworded(verdict, verdict.claim, asked.claim).model_copy(
        update=run_details(finding) | {"claim": asked.claim}
    )
    async with connection.pipeline():
        await sightings.add(connection, Sighting(check.id, claim_id, asked.claim, asked.speaker))
        await sightings.answer(connection, check.id, given)
        await events.append(connection, check.id, "verdict", given.model_dump(mode="json"))
        await checks.finish(connection, check.id)
        if not claim.private:
            news = claims.announcement(claim_id, asked, context.database.installation)
            await outbox.put(connection, [news])
    if not claim.private:
        await revisions.raise_alerts(connection, verdict)
    return True


def require_usable(model: str | None, context: Context) -> None:
    """Raise BadInput if a request may not use the model. Call it before charging for anything."""
    if refusal := context.llms.refusal(model):
        raise BadInput(refusal)


async def start(
    subject: Claim | Article,
    owner: Owner,
    context: Context,
    key: str | None = None,
    *,
    search: bool | None = None,
    charge: Callable[[], Awaitable[None]] | None = None,
) -> str:
    """Accept a check and return its id. Every route and MCP tool that starts a check calls this.

    1. Raise BadInput if the subject asks for a model that cannot be used.
    2. If the owner has sent this subject with this idempotency `key` before, return that check.
    3. Await `charge`, which may raise OverQuota. It comes after the first two steps so that a
       refused or repeated request costs nothing. Leave it out if the request is already paid for.
    4. Answer a claim from its stored verdict if that is still current, or else queue the check.
    """
    require_usable(subject.model, context)

    if key:
        asked = [subject.model_dump_json(), *([] if search is None else [str(search)])]
        check_id = digest("check", owner.name, key, *asked)
        async with context.database.transaction() as connection:
            if await checks.owner_of(connection, check_id):
                return check_id
    else:
        check_id = uuid.uuid4().hex

    if charge:
        await charge()

    check = StoredCheck(
        check_id, owner, "person", "interactive", model=subject.model, search=search
    )
    async with context.database.transaction() as connection:
        if isinstance(subject, Claim) and await answer_repeat(connection, check, subject, context):
            return check_id
        installation = context.database.installation
        return await submit(
            connection, installation, subject, owner=owner, check_id=check_id, search=search
        )


async def unasked_providers(connection: Connection, check_id: str, context: Context) -> list[str]:
    """Return the names of the providers that a check would have used, had its owner asked."""
    check = await checks.load(connection, check_id)
    if check.given or routes.may_search(check.owner, check.search):
        return []
    return [provider.name for provider in await context.providers(connection)]


async def result(
    check_id: str,
    viewer: Owner,
    context: Context,
    on_progress: Callable[[Check], None] | None = None,
) -> Check:
    """Wait for a check to end, and return it. Raise BadInput if it failed or was cancelled."""
    return (await checks.wait(context.database, check_id, viewer, on_progress)).require_done()
