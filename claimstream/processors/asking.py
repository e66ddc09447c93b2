"""Starts a check for someone who is waiting."""

from claimstream.errors import BadInput
from claimstream.memory import checks
from claimstream.memory.events import Owner
from claimstream.memory.submissions import submit
from claimstream.processors.context import Context
from claimstream.schemas.checks import Article, Check, Claim


async def start(subject: Claim | Article, owner: Owner, context: Context) -> str:
    if refusal := context.llms.refusal(subject.model):
        raise BadInput(refusal)
    async with context.database.transaction() as connection:
        return await submit(connection, context.database.installation, subject, owner=owner)


async def result(check_id: str, reader: Owner, context: Context) -> Check:
    """Raises BadInput unless it is done."""
    check = await checks.wait(context.database, check_id, reader)
    if check.state != "done":
        raise BadInput(check.error or f"the check was {check.state}")
    return check
