"""Shorthand for tests that drive the stages from inside the test's own process."""

import asyncio

from claimstream.memory.checking import checks
from claimstream.memory.checking.submissions import submit
from claimstream.memory.evidence import documents, unmatched
from claimstream.memory.postgres import installation
from claimstream.memory.postgres.database import fetch_all
from claimstream.memory.work.events import OPERATOR
from claimstream.processors.evidence.index import index
from claimstream.processors.evidence.revisit import revisit
from claimstream.schemas.checks import Claim
from claimstream.schemas.documents import Document
from claimstream.schemas.tasks import DocumentTask, EvidenceAdded
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.waiting import PATIENCE, eventually

TRUE = "The Skerrin Bridge opened in 1974."
FALSE = "The Skerrin Bridge opened in 1991."
BRIDGE = Document(
    id="bridge",
    title="Skerrin Bridge",
    text="The Skerrin Bridge was opened to traffic in 1974, after six years of building.",
    url="https://almanac.example/skerrin-bridge",
)


async def query(database, text, *params):
    async with database.transaction() as connection:
        return await fetch_all(connection, text, params or None)


async def remember(context, *evidence):
    async with context.database.transaction() as connection:
        await documents.add(connection, evidence, "interactive")
    await index(
        [DocumentTask(lane="interactive", document_id=document.id) for document in evidence],
        context,
    )


async def match_new_passages(context):
    await revisit([EvidenceAdded()], context)
    async with context.database.transaction() as connection:
        tasks = await unmatched.unfinished(connection)
    await revisit(tasks, context)


async def ask(context, subject, **options):
    subject = Claim(claim=subject) if isinstance(subject, str) else subject
    async with context.database.transaction() as connection:
        return await submit(connection, context.database.installation, subject, **options)


async def result(context, check_id, viewer=OPERATOR):
    async with asyncio.timeout(PATIENCE):
        return await checks.wait(context.database, check_id, viewer)


async def check(context, subject, **options):
    check_id = await ask(context, subject, **options)
    return await result(context, check_id, options.get("owner", OPERATOR))


async def after(context, change, *arguments):
    """Make a change, and let all the work that it causes end."""
    async with context.database.transaction() as connection:
        await change(connection, *arguments)

    async def idle():
        async with context.database.transaction() as connection:
            return not await installation.pending(connection)

    async with run_stages_if_leader(context):
        await eventually(idle)


async def ingest(context, *evidence):
    await after(context, documents.add, evidence, "background")
