"""Queues for slow work that a whole class asks for at once.

Work waits in its lane holding none of the threads that save drafts. It also begins in the
gaps between saves, which a limiter alone does not do.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

Given = ParamSpec("Given")
Result = TypeVar("Result")


class Saves:
    """The drafts that this process is saving."""

    def __init__(self) -> None:
        self._in_hand = 0
        self._gap = threading.Condition()

    async def __call__(self) -> AsyncIterator[None]:
        """A route's dependency."""
        with self._gap:
            self._in_hand += 1
        try:
            yield
        finally:
            with self._gap:
                self._in_hand -= 1
                if not self._in_hand:
                    self._gap.notify()  # one job to a gap, or together they would hold up the next

    def wait_for_gap(self, seconds: float) -> None:
        with self._gap:
            if self._in_hand:
                self._gap.wait(seconds)


SAVES = Saves()


class Lane:
    """It runs `width` jobs at a time. Each gives way to saves for up to `patience` seconds."""

    def __init__(self, name: str, width: int, patience: float = 0) -> None:
        self._width, self._patience = width, patience
        self._limiter = RunVar[CapacityLimiter](name)
        self._turns: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    @property
    def limiter(self) -> CapacityLimiter:
        """One for each event loop, since loops cannot share one."""
        if not self._limiter.get(None):
            self._limiter.set(CapacityLimiter(self._width))
        return self._limiter.get()

    async def run(
        self, work: Callable[Given, Result], *arguments: Given.args, **options: Given.kwargs
    ) -> Result:
        def in_a_gap() -> Result:
            SAVES.wait_for_gap(self._patience)
            return work(*arguments, **options)

        return await to_thread.run_sync(in_a_gap, limiter=self.limiter)

    async def run_for(
        self,
        owner: str,
        work: Callable[Given, Result],
        /,
        *arguments: Given.args,
        **options: Given.kwargs,
    ) -> Result:
        """Owners take turns, so that one who asks for much holds up nobody else."""
        async with self._turns.setdefault((self.limiter, owner), asyncio.Lock()):
            return await self.run(work, *arguments, **options)


LOGGING_IN = Lane("log-ins", 2)
STARTS = Lane("starts", 3, patience=0.05)
MOCKS = Lane("mocks", 2, patience=1)  # apart, so that work for credit never queues behind them
PREVIEWS = Lane("previews", 3, patience=0.25)
SITTINGS = Lane("sittings", 2, patience=0.05)
