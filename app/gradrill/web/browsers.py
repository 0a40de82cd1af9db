"""What the pages do to let a browser in and out."""

from fastapi import Request, Response

from gradrill.accounts import tokens
from gradrill.accounts.models import Account
from gradrill.web.dependencies import SESSION_COOKIE, App
from gradrill.web.refilling import is_local
from gradrill.web.rendering import redirect


def start_session(request: Request, app: App, account: Account, next: str) -> Response:
    _, secret = tokens.create(app.database, account, "session")
    response = redirect(local(next))
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(tokens.LIFETIMES["session"].total_seconds()),
        secure=_is_over_tls(request, app),
        httponly=True,
        samesite="lax",
    )
    return response


def _is_over_tls(request: Request, app: App) -> bool:
    """The public address says so even if the proxy's forwarded headers are not believed."""
    public = app.settings.url
    return request.url.scheme == "https" or (
        public.scheme == "https" and request.url.hostname == public.host
    )


def end_session() -> Response:
    response = redirect("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


def local(path: str) -> str:
    return path if is_local(path) else "/"


def address(request: Request) -> str:
    return request.client.host if request.client else ""
