"""What every request must pass before it reaches a route, and what every response carries."""

import ipaddress
import json
import re
import secrets
import socket
from collections.abc import Sequence
from urllib.parse import urlsplit

import msgspec
from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gradrill.base.errors import Forbidden, Invalid, Refusal, TooLarge
from gradrill.base.fields import MAX_BODY_BYTES
from gradrill.web.failures import NOT_UNICODE, refuse, wants_page
from gradrill.web.forms import is_form, read_form

_TOO_LARGE = f"The request is over the limit of 1 MiB ({MAX_BODY_BYTES:,} bytes)."
_MAX_SHOWN_BYTES = 4 * MAX_BODY_BYTES  # of a form that is too large to be acted on
# Each has a limit of its own, and reads nothing from someone who is not logged in.
_UPLOADS = re.compile(
    r"/api/v1/(attempts/[^/]+/uploads|problems/[^/]+/files|imports)|/imports/file"
)
# A platform posts to these. They use no session, and act only on what a registered one has signed.
_LAUNCHING = ("/lti/login", "/lti/launch")


def policy(nonce: str, platform: Sequence[str] = ()) -> str:
    """A page of a launch may be framed by its platform's origins, and post to them."""
    forms, frames = " ".join(["'self'", *platform]), " ".join(platform) or "'none'"
    return (
        f"default-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data:; "
        f"object-src 'none'; base-uri 'none'; form-action {forms}; frame-ancestors {frames}"
    )


class Guards:
    def __init__(self, app: ASGIApp, public_host: str) -> None:
        self._app = app
        self._names = {"localhost", socket.gethostname().lower(), public_host}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        request.state.nonce = nonce = secrets.token_urlsafe(12)  # for the editor's style sheet
        body = bytearray()

        async def receive_within_limit() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            if len(body) > MAX_BODY_BYTES:
                raise TooLarge(_TOO_LARGE)
            whole = message["type"] == "http.request" and not message.get("more_body")
            if whole and "json" in request.headers.get("content-type", "").lower():
                _require_unicode(body)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", policy(nonce))
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        refusal = self._refusal(request)
        if (
            isinstance(refusal, TooLarge)
            and is_form(request)
            and wants_page(request)
            and not _is_cross_origin(request)
        ):
            refusal = await _keep_what_was_typed(Request(scope, receive))
        respond = refuse(request, refusal) if refusal else self._app
        await respond(
            scope, receive if _is_upload(request) else receive_within_limit, send_with_headers
        )

    def _refusal(self, request: Request) -> Refusal | None:
        if not self._is_ours(request.headers.get("host", "")):
            return Refusal("This server does not go by that name. Set GRADRILL_URL to its address.")
        is_open = (
            request.method in ("GET", "HEAD", "OPTIONS") or request.scope["path"] in _LAUNCHING
        )
        if not is_open and _is_cross_origin(request):
            return Forbidden("A page on another site cannot make this request.")
        length = request.headers.get("content-length", "")
        if length.isdecimal() and int(length[:20]) > MAX_BODY_BYTES and not _is_upload(request):
            return TooLarge(_TOO_LARGE)
        return None

    def _is_ours(self, host: str) -> bool:
        """Anyone can point a name of theirs at this machine, but nobody can repoint an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


async def _keep_what_was_typed(request: Request) -> TooLarge:
    body = bytearray()
    async for chunk in request.stream():
        body.extend(chunk)
        if len(body) > _MAX_SHOWN_BYTES:
            break
    sent = await read_form(request, bytes(body))
    is_cut = len(body) > _MAX_SHOWN_BYTES and "urlencoded" in request.headers["content-type"]
    advice = (
        "Shorten it" if is_cut or not any(f.is_file for f in sent.fields) else "Use a smaller file"
    )
    note = " Only its start is below, so use your browser's Back button for the rest." * is_cut
    return TooLarge(f"A form can hold 1 MiB, and this has more. {advice}, and send it again.{note}")


def _require_unicode(body: bytearray) -> None:
    """JSON can spell a lone surrogate, which could be stored but never sent back."""
    try:
        msgspec.json.encode(json.loads(body))
    except UnicodeEncodeError:
        raise Invalid(NOT_UNICODE) from None
    except (ValueError, RecursionError):
        pass  # the route says what is wrong with it


def _is_upload(request: Request) -> bool:
    """A form is read whole before its route is reached, so it is never one."""
    return bool(_UPLOADS.fullmatch(request.scope["path"])) and not is_form(request)


def _is_cross_origin(request: Request) -> bool:
    """Browsers send one of these headers, and pages cannot forge them. Scripts send neither."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
