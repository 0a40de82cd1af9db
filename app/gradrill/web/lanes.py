"""Threads for slow work that a whole class asks for at once.

It queues here, holding none of the threads that save drafts.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

Given = ParamSpec("Given")
Result = TypeVar("Result")


class Lane:
    def __init__(self, name: str, width: int) -> None:
        self._threads = ThreadPoolExecutor(width, name)

    async def run(
        self, work: Callable[Given, Result], *arguments: Given.args, **options: Given.kwargs
    ) -> Result:
        return await asyncio.wrap_future(self._threads.submit(work, *arguments, **options))


LOGGING_IN = Lane("log-ins", 2)
STARTS = Lane("starts", 3)
STOPS = Lane("stops", 24)  # wide, or the marking that they set off would crowd them out
SITTINGS = Lane("sittings", 2)
