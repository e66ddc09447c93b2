"""Lets a check's LLM choose research's next queries."""

from collections.abc import Sequence

from claimstream.context import Context
from claimstream.llm import prompts
from claimstream.schemas.research import Step
from claimstream.schemas.tasks import Retrieved
from claimstream.search.provider import plain

QUERIES = 2
SHOWN = 3


async def queries(task: Retrieved, steps: Sequence[Step], context: Context) -> list[str]:
    """Return the queries that the check's first LLM would try next. Raises LlmFailed."""
    material = {
        "claim": task.text,
        "tried": [step.summary for step in steps if step.action == "search"],
        "found": [reading.titled for reading in task.dossier.independent().readings[:SHOWN]],
    }
    chosen = await context.llms.answer(task.llms[0], prompts.SEARCH, material, QUERIES)
    return list(dict.fromkeys(filter(None, map(plain, chosen.queries))))[:QUERIES]
