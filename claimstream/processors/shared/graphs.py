"""Builds a LangGraph graph from plain functions of a state and of what the run is given."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from claimstream.telemetry.traces import span

Node = Callable[[Any, Any], Awaitable[Any]]


class Branch(NamedTuple):
    choose: Callable[[Any, Any], Node | None]
    """Picks the next node. None is the end."""


def build(name: str, state: type, edges: Mapping[Node, Node | Branch | None]) -> Any:
    """`edges` gives what follows each node. The first is the start."""
    from langgraph.graph import END, START, StateGraph  # Slow, and few commands need it.

    def label(node: Node | None) -> str:
        return node.__name__.lstrip("_") if node else END

    def add(node: Node, following: Node | Branch | None) -> None:
        async def run(state: Any, runtime: Any) -> Any:
            with span(f"{name}.{label(node)}"):
                return await node(state, runtime.context)

        graph.add_node(label(node), run)
        if not isinstance(following, Branch):
            graph.add_edge(label(node), label(following))
            return

        async def choose(state: Any, runtime: Any) -> str:
            return label(following.choose(state, runtime.context))

        graph.add_conditional_edges(label(node), choose)

    graph: Any = StateGraph(state)
    graph.add_edge(START, label(next(iter(edges))))
    for node, following in edges.items():
        add(node, following)
    return graph.compile()
