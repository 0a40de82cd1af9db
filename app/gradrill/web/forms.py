"""What every request that changes something goes through, with no help from its route.

Each form has a random key. The transaction that acts on it also claims a receipt for that key and
those values, so of two copies only one can commit, in whichever processes they run. The other is
given the first one's reply. The same transaction is refused if it would overwrite an edit that the
page had not seen, or if it has consequences for students that have not been confirmed.
"""

import asyncio
import hashlib
import re
from datetime import timedelta

import msgspec
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from python_multipart.multipart import parse_options_header
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gradrill.accounts import tokens
from gradrill.base import receipts
from gradrill.base.changes import Change, checked_by
from gradrill.base.database import Database, now
from gradrill.base.digests import digest_of
from gradrill.base.errors import AlreadySent, Declined, Refusal
from gradrill.web import edits
from gradrill.web.dependencies import MAX_FIELDS, SESSION_COOKIE
from gradrill.web.failures import refusal_for, refuse
from gradrill.web.refilling import ADDED, DECLINED, Sent
from gradrill.work.assignments.consequences import require_confirmation

_PATIENCE = timedelta(seconds=30)  # for the first copy's reply, once it has been acted on
_POLL_SECONDS = 0.05
_FORM = re.compile(r"application/x-www-form-urlencoded|multipart/form-data", re.IGNORECASE)
_NAMES = "|".join(ADDED)
_ADDED = re.compile(rf'({_NAMES})=|\r\nContent-Disposition: form-data; name="({_NAMES})"'.encode())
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


class Forms:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app, self._database = app, database

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD", "OPTIONS"):
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            body = await request.body() if is_form(request) else None
            sent = await read_form(request, body) if body else Sent([])
            action = Action(self._database, request, sent)
            body = body and _routes_own(request, body)
            if sent.key:
                await action.once(self._app, body or b"", receive, send)
            else:
                with checked_by(action.check):
                    await self._app(
                        scope, receive if body is None else _giving(body, receive), send
                    )
        except (Refusal, OperationalError) as error:
            await refuse(request, refusal_for(error))(scope, receive, send)


def is_form(request: Request) -> bool:
    is_for_a_page = not request.url.path.startswith("/api/")
    return is_for_a_page and bool(_FORM.match(request.headers.get("content-type", "")))


async def read_form(request: Request, body: bytes) -> Sent:
    """It is left in the request's state, for any page that must show it again."""
    copy = Request(request.scope, _giving(body, request.receive))
    try:
        async with copy.form(max_fields=MAX_FIELDS, max_part_size=len(body)) as form:
            sent = Sent.of(form)
    except (HTTPException, ValueError):  # the route says what is wrong with it
        sent = Sent([])
    request.state.sent = sent
    return sent


class Action:
    """One request that may write."""

    def __init__(self, database: Database, request: Request, sent: Sent) -> None:
        self._database, self._request, self._sent = database, request, sent
        self._session = request.cookies.get(SESSION_COOKIE, "")
        self._secret = ""  # of the receipt, while it is still to be claimed
        self._edits: list[int] = []

    def check(self, session: Session, changes: list[Change]) -> None:
        if self._secret:
            receipts.claim(session, self._secret)
        state, sent = self._request.state, self._sent
        if sent.confirmation == DECLINED:  # the route then shows the form again, as it was typed
            raise Declined("Nothing has been changed.")
        number = edits.record(session, changes, sent.seen, self._edits)
        if account := getattr(state, "account", None):
            given = sent.confirmation or self._request.headers.get("confirm", "")
            require_confirmation(
                self._database, session, changes, account, given, is_script=not sent.key
            )
        self._secret = ""
        if number:
            self._edits.append(number)
            state.seen = number

    async def once(self, app: ASGIApp, body: bytes, receive: Receive, send: Send) -> None:
        scope, secret = self._request.scope, self._secret_of(body)
        reply = Reply(session=self._session)
        is_answered = False

        async def send_once_kept(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                reply.status, reply.headers = message["status"], list(message["headers"])
            elif message["type"] == "http.response.body":
                reply.body += message.get("body", b"")
                if not message.get("more_body"):
                    with checked_by(None):
                        await run_in_threadpool(self._settle, secret, reply)
                    is_answered = True
                    await reply(scope, receive, send)

        while not is_answered:
            if earlier := await self._earlier(secret):
                await earlier(scope, receive, send)
                return
            self._secret = secret
            try:
                with checked_by(self.check):
                    await app(scope, _giving(body, receive), send_once_kept)
                return
            except receipts.Repeated:
                reply.body = b""

    def _secret_of(self, body: bytes) -> str:
        """With other values, or sent by another button, it is another form."""
        # A browser picks a new boundary for each copy.
        values = hashlib.sha256(body.replace(_boundary(self._request), b"")).hexdigest()
        sent = self._sent
        return digest_of(f"{sent.key} {sent.confirmation} {self._request.url.path} {values}")

    def _settle(self, secret: str, reply: Reply) -> None:
        is_claimed, self._secret = not self._secret, ""
        try:
            if reply.status < 400:
                kept = msgspec.msgpack.encode(reply)
                receipts.keep(self._database, secret, kept, is_claimed=is_claimed)
            elif not is_claimed:
                if receipts.find(self._database, secret):  # refused only for coming second
                    raise receipts.Repeated
            elif reply.status < 500:
                receipts.forget(self._database, secret)
            else:
                receipts.keep(self._database, secret, b"", is_claimed=True)
        except OperationalError:
            pass  # the reply is still true, and the sender needs it more than a repeat does

    async def _earlier(self, secret: str) -> Reply | Response | None:
        """The reply to an earlier copy, if one has been acted on."""
        while receipt := await run_in_threadpool(receipts.find, self._database, secret):
            if receipt.sealed is not None or now() - receipt.at > _PATIENCE:
                return await run_in_threadpool(self._again, secret, receipt.reply(secret))
            await asyncio.sleep(_POLL_SECONDS)
        return None

    def _again(self, secret: str, kept: bytes) -> Reply | Response | None:
        reply = msgspec.msgpack.decode(kept, type=Reply) if kept else None
        if reply and reply.new_session:
            with self._database.reading() as session:
                is_live = tokens.bearer(session, reply.new_session, "session")
            if not is_live:  # they have logged out since, so this is a new log-in
                receipts.forget(self._database, secret)
                return None
        # A page may hold a secret, which is not for whoever uses this browser after a log-out.
        if reply and (not reply.body or self._session == reply.session):
            return reply
        return refuse(self._request, AlreadySent(_ALREADY_SENT))


def _boundary(request: Request) -> bytes:
    """Empty unless the form is multipart."""
    return parse_options_header(request.headers["content-type"])[1].get(b"boundary", b"")


def _routes_own(request: Request, body: bytes) -> bytes:
    """Without the fields that were added to the form, which its route knows nothing of."""
    between = b"--" + boundary if (boundary := _boundary(request)) else b"&"
    return between.join(field for field in body.split(between) if not _ADDED.match(field))


def _giving(body: bytes, afterwards: Receive) -> Receive:
    messages: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return messages.pop() if messages else await afterwards()

    return receive
