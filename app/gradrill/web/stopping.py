"""Cuts short the requests that `wait`, once the server is shutting down."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gradrill.base.errors import Unavailable


class Stopping:
    def __init__(self) -> None:
        self.begun = False
        self._waiting: dict[asyncio.Timeout, float] = {}

    def begin(self) -> None:
        self.begun = True
        while self._waiting:
            timeout, seconds = self._waiting.popitem()
            timeout.reschedule(asyncio.get_running_loop().time() + seconds)

    @asynccontextmanager
    async def leaving(self, seconds: float) -> AsyncIterator[None]:
        """The block has this long to finish once the stop has begun."""
        timeout = asyncio.timeout(seconds if self.begun else None)
        try:
            async with timeout:
                if not self.begun:
                    self._waiting[timeout] = seconds
                yield
        except TimeoutError:
            if timeout.expired():
                raise shutting_down() from None
            raise
        finally:
            self._waiting.pop(timeout, None)


def shutting_down() -> Unavailable:
    return Unavailable("The server is shutting down. Please ask again.", {"Retry-After": "2"})
