"""Waits for a coroutine, for callers that are not async themselves."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from plan_council.api.sandbox import check_sandbox
from plan_council.core.errors import UsageError

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine to its end, also from inside a running loop such as a notebook's."""
    try:
        check_sandbox()
    except UsageError:
        work.close()
        raise
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_a_thread(work)
    return asyncio.run(work)


def _in_a_thread(work: Coroutine[Any, Any, T]) -> T:
    """An interrupt reaches only the waiting thread, which must pass it on, or the run would go on spending."""
    interrupted: Future[None] = Future()

    async def until_interrupted() -> T:
        task = asyncio.create_task(work)
        asyncio.wrap_future(interrupted).add_done_callback(lambda _: task.cancel())
        return await task

    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(asyncio.run, until_interrupted()).result()
        except KeyboardInterrupt:
            interrupted.set_result(None)
            raise
