"""What the pages do to let a browser in."""

import re

from fastapi import Request, Response

from gradrill.accounts import tokens
from gradrill.accounts.models import Account
from gradrill.web.callers import SESSION_COOKIE
from gradrill.web.context import App
from gradrill.web.rendering import redirect


def start_session(request: Request, app: App, account: Account, next: str) -> Response:
    _, secret = tokens.create(app.database, account, "session")
    response = redirect(local(next))
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(tokens.LIFETIMES["session"].total_seconds()),
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response


def local(path: str) -> str:
    """A link to our log-in page must not be able to send anyone to another site."""
    return path if re.fullmatch(r"(/[\w-]+)+", path) else "/"


def address(request: Request) -> str:
    return request.client.host if request.client else ""
