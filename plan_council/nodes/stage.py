"""The shared store, and the node that every stage of every protocol is made from."""

from collections.abc import Sequence
from typing import Any, Generic, NotRequired, TypedDict, TypeVar

from pocketflow import AsyncParallelBatchNode

from plan_council.core.replies.base import Reply
from plan_council.core.results.base import Record, Result
from plan_council.run.run import Run
from plan_council.run.task import Failure, Material, Task

S = TypeVar("S")
A = TypeVar("A", bound=Reply)

LOOKUP_BATCHES = 2


class Shared(TypedDict, Generic[S]):
    run: Run
    material: Material
    """From the Input node on."""
    state: S
    """The protocol's own, from the Input node on."""
    result: Result
    """From the Output node on."""
    saved: NotRequired[Record]
    """What a later session needs of this one."""


class Stage(AsyncParallelBatchNode, Generic[S, A]):
    """Asks some seats in parallel. `tasks` decides what each may see, and `merge` names the next edge."""

    def tasks(self, shared: Shared[S]) -> Sequence[Task[A]]:
        raise NotImplementedError

    def merge(self, shared: Shared[S], replies: dict[str, A]) -> str:
        """`replies` is by seat name, in the order of the tasks. A seat that failed is not in it."""
        raise NotImplementedError

    async def prep_async(self, shared: Shared[S]) -> list[tuple[Run, Task[A]]]:
        return [(shared["run"], task) for task in self.tasks(shared)]

    async def exec_async(self, item: tuple[Run, Task[A]]) -> A | Failure:
        run, task = item
        return await run.ask(task)

    async def post_async(self, shared: Shared[S], items: list[tuple[Run, Task[A]]], outcomes: list[Any]) -> str:
        pairs = zip(items, outcomes, strict=True)
        return self.merge(shared, {task.seat.name: each for (_, task), each in pairs if not isinstance(each, Failure)})
