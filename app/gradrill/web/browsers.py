"""What the pages do to let a browser in and out."""

from fastapi import Request, Response

from gradrill.accounts import providers, tokens
from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.web.dependencies import SESSION_COOKIE, App
from gradrill.web.refilling import is_local
from gradrill.web.rendering import redirect, render


def door(
    request: Request, app: App, template: str, refusal: Refusal | None = None, /, **values: object
) -> Response:
    """A page that offers the ways in."""
    with app.database.reading() as session:
        return render(request, template, refusal, providers=providers.registered(session), **values)


def start_session(
    request: Request, app: App, account: Account, next: str, *, is_remembered: bool = False
) -> Response:
    _, secret = tokens.create(app.database, account, "session", tokens.REMEMBERED * is_remembered)
    response = redirect(local(next))
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(tokens.LIFETIMES["session"].total_seconds()),
        secure=is_over_tls(request, app),
        httponly=True,
        samesite="lax",
    )
    return response


def is_over_tls(request: Request, app: App) -> bool:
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
