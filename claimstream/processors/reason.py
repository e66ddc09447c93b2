"""reason: a graph that reads the evidence and keeps only what can be quoted.

select ─► read ─► validate, skipping ahead when there is nothing new to read.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from claimstream.memory import documents
from claimstream.processors.context import Context
from claimstream.processors.decisions.finding import worth_reading
from claimstream.schemas.tasks import Candidate, Reading, Reasoned, Retrieved, Task
from claimstream.text.sentences import with_title


class State(TypedDict):
    task: Retrieved
    unread: list[Candidate]
    readings: list[Reading]


async def reason(tasks: Sequence[Retrieved], context: Context) -> list[Task]:
    results: list[Task] = []
    for task in tasks:
        state = await _graph().ainvoke(State(task=task, unread=[], readings=[]), context=context)
        results.append(task.then(Reasoned, readings=state["readings"]))
    return results


@cache
def _graph() -> CompiledStateGraph[State, Context]:
    graph = StateGraph(State, context_schema=Context)
    graph.add_node("select", _select)
    graph.add_node("read", _read)
    graph.add_node("validate", _validate)
    graph.add_edge(START, "select")
    graph.add_conditional_edges("select", _after_select)
    graph.add_edge("read", "validate")
    graph.add_edge("validate", END)
    return graph.compile()


async def _select(state: State) -> dict[str, Any]:
    """Choose what to read, reusing what an earlier run has read."""
    earlier = {reading.passage_id: reading for reading in state["task"].readings}
    chosen = worth_reading(state["task"].candidates)
    return {
        "unread": [one for one in chosen if one.passage_id not in earlier],
        "readings": [
            Reading(**dict(earlier[one.passage_id]) | dict(one))
            for one in chosen
            if one.passage_id in earlier
        ],
    }


async def _after_select(state: State) -> Literal["read", "validate"]:
    return "read" if state["unread"] else "validate"


async def _read(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
    task, unread = state["task"], state["unread"]
    premises = [with_title(candidate.title, candidate.text) for candidate in unread]
    stances = await runtime.context.models.entail(task.lane, task.text, premises)
    fresh = [Reading(**dict(a), **dict(b)) for a, b in zip(unread, stances, strict=True)]
    return {"unread": [], "readings": state["readings"] + fresh}


async def _validate(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
    """Drop a reading whose document no longer says it."""
    async with runtime.context.database.transaction() as connection:
        texts = await documents.texts(connection, [one.document_id for one in state["readings"]])
    literal = [one for one in state["readings"] if one.text in texts.get(one.document_id, "")]
    return {"readings": sorted(literal, key=lambda reading: -reading.relevance)}
