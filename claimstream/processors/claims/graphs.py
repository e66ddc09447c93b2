"""Builds a typed LangGraph graph from plain functions.

A node takes the state, which holds what the run has worked out so far, and the run's context,
which holds only what the run was given. It returns the next state.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from claimstream.telemetry.traces import span

StateT = TypeVar("StateT", bound=Mapping[str, object])
ContextT = TypeVar("ContextT")
ContextT_contra = TypeVar("ContextT_contra", contravariant=True)

Node = Callable[[StateT, ContextT], Awaitable[StateT]]


@dataclass(frozen=True)
class Branch(Generic[StateT, ContextT]):
    choose: Callable[[StateT], Node[StateT, ContextT] | None]
    """Returns the next node, or None to end the run."""


class Graph(Protocol[StateT, ContextT_contra]):
    """The part of LangGraph's compiled graph that the stages use."""

    async def ainvoke(
        self,
        start: StateT,
        config: Mapping[str, object] | None = None,
        /,
        *,
        context: ContextT_contra,
    ) -> StateT: ...


def build(
    name: str,
    state_type: type[StateT],
    edges: Mapping[
        Node[StateT, ContextT], Node[StateT, ContextT] | Branch[StateT, ContextT] | None
    ],
) -> Graph[StateT, ContextT]:
    """Compile a graph that starts at the first key of `edges`.

    `edges` maps each node to what follows it, where None ends the run. Each node is traced as a
    span named after the graph and the function, such as "reason.read".
    """
    # LangGraph is slow to import, and few commands need it.
    from langgraph.graph import END, START, StateGraph
    from langgraph.runtime import Runtime

    def label(node: Node[StateT, ContextT] | None) -> str:
        return node.__name__.lstrip("_") if node else END

    def add(
        node: Node[StateT, ContextT],
        following: Node[StateT, ContextT] | Branch[StateT, ContextT] | None,
    ) -> None:
        async def run(state: StateT, runtime: Runtime[Any]) -> StateT:
            with span(f"{name}.{label(node)}"):
                return await node(state, runtime.context)

        builder.add_node(label(node), run)
        if not isinstance(following, Branch):
            builder.add_edge(label(node), label(following))
            return

        async def choose(state: StateT) -> str:
            return label(following.choose(state))

        builder.add_conditional_edges(label(node), choose)

    # LangGraph's own bound on a state cannot be met by a type variable for "any TypedDict".
    schema: Any = state_type
    builder: Any = StateGraph(schema)
    builder.add_edge(START, label(next(iter(edges))))
    for node, following in edges.items():
        add(node, following)
    compiled: Graph[StateT, ContextT] = builder.compile()
    return compiled
