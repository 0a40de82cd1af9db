"""Threads for slow work that a whole class asks for at once.

It queues here, holding none of the threads that save drafts, and begins in the gaps between saves.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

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
    """Each job gives way to saves for up to `patience` seconds."""

    def __init__(self, name: str, width: int, patience: float = 0) -> None:
        self._threads, self._patience = ThreadPoolExecutor(width, name), patience

    async def run(
        self, work: Callable[Given, Result], *arguments: Given.args, **options: Given.kwargs
    ) -> Result:
        def in_a_gap() -> Result:
            SAVES.wait_for_gap(self._patience)
            return work(*arguments, **options)

        return await asyncio.wrap_future(self._threads.submit(in_a_gap))


LOGGING_IN = Lane("log-ins", 2)
STARTS = Lane("starts", 3, patience=1)
STOPS = Lane("stops", 24)  # wide, or the marking that they set off would crowd them out
SITTINGS = Lane("sittings", 2, patience=1)
