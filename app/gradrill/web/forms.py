"""What every request that changes something goes through, with no help from its route.

Its transactions are refused if they would overwrite an edit that the page had not seen, or if they
have consequences for students that have not been confirmed. A form, which has a random key, is
also acted on only once.
"""

import hashlib
import re

from fastapi import Request
from python_multipart.multipart import parse_options_header
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gradrill.base.changes import Change, Check, checked_by
from gradrill.base.database import Database
from gradrill.base.digests import digest_of
from gradrill.base.errors import Declined, Refusal
from gradrill.web import edits
from gradrill.web.dependencies import MAX_FIELDS
from gradrill.web.failures import refusal_for, refuse
from gradrill.web.refilling import ADDED, DECLINED, Sent
from gradrill.web.repeats import Copy
from gradrill.work.assignments.consequences import require_confirmation

_FORM = re.compile(r"application/x-www-form-urlencoded|multipart/form-data", re.IGNORECASE)
_NAMES = "|".join(ADDED)
_ADDED = re.compile(rf'({_NAMES})=|\r\nContent-Disposition: form-data; name="({_NAMES})"'.encode())


class Forms:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app, self._database = app, database

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD", "OPTIONS"):
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            if is_form(request):
                await self._take_form(request, send)
            else:
                with checked_by(_check_for(self._database, request, Sent([]))):
                    await self._app(scope, receive, send)
        except (Refusal, OperationalError) as error:
            await refuse(request, refusal_for(error))(scope, receive, send)

    async def _take_form(self, request: Request, send: Send) -> None:
        sent = await read_form(request, body := await request.body())
        check, own = _check_for(self._database, request, sent), _routes_own(request, body)

        async def route(scope: Scope, receive: Receive, send: Send) -> None:
            await self._app(scope, _giving(own, receive), send)

        if sent.key:
            secret = _secret_of(request, sent, own)
            await Copy(self._database, request, secret, check).answer(route, send)
        else:
            with checked_by(check):
                await route(request.scope, request.receive, send)


def is_form(request: Request) -> bool:
    is_for_a_page = not request.scope["path"].startswith("/api/")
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


def _check_for(database: Database, request: Request, sent: Sent) -> Check:
    own_edits: list[int] = []

    def check(session: Session, changes: list[Change]) -> None:
        if sent.confirmation == DECLINED:  # the route then shows the form again, as it was typed
            raise Declined("Nothing has been changed.")
        number = edits.record(session, changes, sent.seen, own_edits)
        if account := getattr(request.state, "account", None):
            given = sent.confirmation or request.headers.get("confirm", "")
            require_confirmation(database, session, changes, account, given, is_script=not sent.key)
        if number:
            own_edits.append(number)
            request.state.seen = number

    return check


def _secret_of(request: Request, sent: Sent, body: bytes) -> str:
    """With other values, or sent by another button, it is another form."""
    # A browser picks a new boundary for each copy.
    values = hashlib.sha256(body.replace(_boundary(request), b"")).hexdigest()
    return digest_of(f"{sent.key} {sent.confirmation} {request.url.path} {values}")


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
