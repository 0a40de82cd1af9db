"""Cuts short the requests that `wait`, once the server is shutting down."""

import asyncio

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gradrill.base.errors import Unavailable
from gradrill.web.failures import refuse

GRACE_SECONDS = 15  # enough for any one submission


class Stopping:
    def __init__(self) -> None:
        self.begun = False
        self.waiting: dict[asyncio.Timeout, float] = {}  # and how long each may then have

    def begin(self) -> None:
        self.begun = True
        for timeout, seconds in self.waiting.items():
            timeout.reschedule(asyncio.get_running_loop().time() + seconds)


def shutting_down() -> Unavailable:
    return Unavailable("The server is shutting down. Please ask again.", {"Retry-After": "2"})


class CutShort:
    """A poll can simply be repeated, so it ends at once. Work that was handed in may finish."""

    def __init__(self, app: ASGIApp, stopping: Stopping) -> None:
        self._app, self._stopping = app, stopping

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if b"wait=" not in scope.get("query_string", b""):
            await self._app(scope, receive, send)
            return
        seconds, waiting = 0 if scope["method"] == "GET" else GRACE_SECONDS, self._stopping.waiting
        timeout = asyncio.timeout(seconds if self._stopping.begun else None)

        async def answer(message: Message) -> None:
            if waiting.pop(timeout, None) is not None and not timeout.expired():
                timeout.reschedule(None)
            await send(message)

        try:
            async with timeout:
                if not self._stopping.begun:
                    waiting[timeout] = seconds
                await self._app(scope, receive, answer)
        except TimeoutError:
            if not timeout.expired():
                raise
            await refuse(Request(scope), shutting_down())(scope, receive, send)
        finally:
            waiting.pop(timeout, None)
