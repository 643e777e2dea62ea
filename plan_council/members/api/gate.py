"""How many calls one endpoint takes at once: any number, until it shows otherwise."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary


@dataclass(eq=False)
class Turn:
    overlapped: bool = False
    """Another call was under way at some time during this one."""


class Gate:
    def __init__(self) -> None:
        self._width = math.inf
        self._inside: set[Turn] = set()
        self._queue: deque[tuple[Turn, asyncio.Event]] = deque()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[Turn]:
        """First come, first served."""
        turn, admitted = place = Turn(), asyncio.Event()
        self._queue.append(place)
        try:
            self._admit()
            await admitted.wait()
            yield turn
        finally:
            if admitted.is_set():
                self._inside.remove(turn)
            else:
                self._queue.remove(place)
            self._admit()

    def narrow(self, width: int) -> None:
        self._width = max(1, min(self._width, width))

    def narrow_to_accepted(self) -> None:
        """Called within a turn that was refused: the other calls under way are the ones that the endpoint took."""
        self.narrow(len(self._inside) - 1)

    def _admit(self) -> None:
        while self._queue and len(self._inside) < self._width:
            turn, admitted = self._queue.popleft()
            self._inside.add(turn)
            if len(self._inside) > 1:
                for each in self._inside:
                    each.overlapped = True
            admitted.set()


_gates: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], Gate] = WeakValueDictionary()


def gate_for(endpoint: str) -> Gate:
    """One for all the models at an endpoint, for as long as a member holds it."""
    return _gates.setdefault((asyncio.get_running_loop(), endpoint), Gate())
