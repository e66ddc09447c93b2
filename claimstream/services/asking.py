"""Starts a check for someone who is waiting."""

import uuid
from collections.abc import Callable

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.identity import digest
from claimstream.memory.checking import checks
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.checking.submissions import submit
from claimstream.memory.work.events import Owner
from claimstream.schemas.checks import Article, Check, Claim
from claimstream.services import repeats


def id_for(subject: Claim | Article, owner: Owner, key: str | None) -> str | None:
    return key and digest("check", owner.name, key, subject.model_dump_json())


async def start(
    subject: Claim | Article, owner: Owner, context: Context, key: str | None = None
) -> str:
    """A request that is repeated with the same `key` gets the same check."""
    if refusal := context.llms.refusal(subject.model):
        raise BadInput(refusal)
    check_id = id_for(subject, owner, key) or uuid.uuid4().hex
    check = StoredCheck(check_id, owner, "person", "interactive", model=subject.model)
    async with context.database.transaction() as connection:
        if isinstance(subject, Claim) and await repeats.answer(connection, check, subject, context):
            return check_id
        installation = context.database.installation
        return await submit(connection, installation, subject, owner=owner, check_id=check_id)


async def result(
    check_id: str,
    reader: Owner,
    context: Context,
    on_progress: Callable[[Check], None] | None = None,
) -> Check:
    """Raises BadInput unless it is done."""
    check = await checks.wait(context.database, check_id, reader, on_progress)
    if check.state != "done":
        raise BadInput(check.error or f"the check was {check.state}")
    return check
