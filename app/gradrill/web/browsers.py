"""What the pages do to let a browser in."""

import re

from fastapi import Request, Response
from limits import parse

from gradrill.accounts import passwords, service
from gradrill.accounts.models import Account
from gradrill.web.callers import SESSION_COOKIE
from gradrill.web.context import Context
from gradrill.web.rendering import redirect

_NEW_PASSWORDS = parse("1000 per 10 minutes")  # a whole class can share one address


def new_password(request: Request, app: Context, password: str) -> str:
    app.throttle.count(_NEW_PASSWORDS, "sign-ups", address(request))
    return passwords.hashed(password)


def start_session(request: Request, app: Context, account: Account, next: str) -> Response:
    with app.database.writing(account.id) as session:
        _, secret = service.issue(session, account, "session")
    response = redirect(local(next))
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(service.LIFETIMES["session"].total_seconds()),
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
