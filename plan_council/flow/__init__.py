"""The graphs. The module named after a protocol only wires its nodes, in `create_flow`."""

from importlib import import_module

from pocketflow import AsyncFlow, BaseNode


class Graph(AsyncFlow):
    def get_next_node(self, curr: BaseNode, action: str | None) -> BaseNode | None:
        """PocketFlow ends a flow on an unwired action, which would look like success."""
        return curr.successors[action or "default"] if curr.successors else None


def flow_for(protocol: str) -> Graph:
    graph: Graph = import_module(f"{__name__}.{protocol}").create_flow()
    return graph
