"""Acts on a form once, however many copies of it arrive.

The transaction that acts on it also claims a receipt, so of two copies only one can commit, in
whichever processes they run. The other is given the first one's reply.
"""

import asyncio
import re
from contextlib import suppress
from datetime import timedelta

import msgspec
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gradrill.accounts import tokens
from gradrill.base import receipts
from gradrill.base.changes import Change, Check, checked_by
from gradrill.base.database import Database, now
from gradrill.base.errors import AlreadySent
from gradrill.web.dependencies import SESSION_COOKIE
from gradrill.web.failures import refuse

_PATIENCE = timedelta(seconds=30)  # for the first copy's reply, once it has been acted on
_POLL_SECONDS = 0.05
_ALREADY_SENT = "This form has already been acted on, so it was not acted on again."


class Reply(msgspec.Struct):
    status: int = 0
    headers: list[tuple[bytes, bytes]] = []
    body: bytes = b""
    session: str = ""  # the cookie that the form came with

    @property
    def new_session(self) -> str:
        cookies = b";".join(value for name, value in self.headers if name == b"set-cookie")
        found = re.search(rf"{SESSION_COOKIE}=([\w-]+)", cookies.decode("latin-1"))
        return found[1] if found else ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers})
        await send({"type": "http.response.body", "body": self.body})


class Copy:
    """One copy of a form. All of them have the same `secret`."""

    def __init__(self, database: Database, request: Request, secret: str, check: Check) -> None:
        self._database, self._request, self._secret, self._check = database, request, secret, check
        self._session = request.cookies.get(SESSION_COOKIE, "")
        self._has_receipt = False

    async def answer(self, route: ASGIApp, send: Send) -> None:
        while not (earlier := await self._earlier()):
            try:
                with checked_by(self._check_and_claim):
                    await route(self._request.scope, self._request.receive, self._keeping(send))
            except receipts.Repeated:  # another copy got there first
                continue
            return
        await earlier(self._request.scope, self._request.receive, send)

    def _check_and_claim(self, session: Session, changes: list[Change]) -> None:
        if not self._has_receipt:
            receipts.claim(session, self._secret)
        self._check(session, changes)
        self._has_receipt = True  # not sooner, since a refusal rolls the claim back

    def _keeping(self, send: Send) -> Send:
        """Sends the reply only once a repeat could be given it too."""
        reply = Reply(session=self._session)

        async def collect(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply.status, reply.headers = message["status"], list(message["headers"])
            elif message["type"] == "http.response.body":
                reply.body += message.get("body", b"")
                if not message.get("more_body"):
                    with checked_by(None):
                        await run_in_threadpool(self._settle, reply)
                    self._has_receipt = True  # so that a background task claims none
                    await reply(self._request.scope, self._request.receive, send)

        return collect

    def _settle(self, reply: Reply) -> None:
        database, secret = self._database, self._secret
        # If this fails, the reply is still true, and the sender needs it more than a repeat does.
        with suppress(OperationalError):
            if reply.status < 400:
                kept = msgspec.msgpack.encode(reply)
                receipts.keep(database, secret, kept, is_claimed=self._has_receipt)
            elif not self._has_receipt:
                if receipts.find(database, secret):  # refused only for coming second
                    raise receipts.Repeated
            elif reply.status < 500:
                receipts.forget(database, secret)
            else:
                receipts.keep(database, secret, b"", is_claimed=True)

    async def _earlier(self) -> Reply | Response | None:
        """The reply to an earlier copy, if one has been acted on."""
        while receipt := await run_in_threadpool(receipts.find, self._database, self._secret):
            if receipt.sealed is not None or now() - receipt.at > _PATIENCE:
                return await run_in_threadpool(self._again, receipt.reply(self._secret))
            await asyncio.sleep(_POLL_SECONDS)
        return None

    def _again(self, kept: bytes) -> Reply | Response | None:
        reply = msgspec.msgpack.decode(kept, type=Reply) if kept else None
        if reply and reply.new_session:
            with self._database.reading() as session:
                is_live = tokens.bearer(session, reply.new_session, "session")
            if not is_live:  # they have logged out since, so this is a new log-in
                receipts.forget(self._database, self._secret)
                return None
        # A page may hold a secret, which is not for whoever uses this browser after a log-out.
        if reply and (not reply.body or self._session == reply.session):
            return reply
        return refuse(self._request, AlreadySent(_ALREADY_SENT))
