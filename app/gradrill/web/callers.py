"""Who is calling. A route declares whom it admits by the type of a parameter."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from gradrill.accounts import tokens
from gradrill.accounts.models import Account
from gradrill.base.errors import Unauthenticated
from gradrill.web.context import App

SESSION_COOKIE = "gradrill_session"

_BEARER = HTTPBearer(auto_error=False, description="An API token, from the account page.")


def _visitor(
    request: Request,
    app: App,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> Account | None:
    account = None
    with app.database.reading() as session:
        if credentials:
            account = tokens.bearer(session, credentials.credentials, "api")
        elif secret := request.cookies.get(SESSION_COOKIE):
            account = tokens.bearer(session, secret, "session")
    request.state.account = account
    return account


Visitor = Annotated[Account | None, Depends(_visitor)]


async def _user(account: Visitor) -> Account:
    if not account:
        message = "Log in, or send a valid API token as `Authorization: Bearer TOKEN`."
        raise Unauthenticated(message, {"WWW-Authenticate": "Bearer"})
    return account


User = Annotated[Account, Depends(_user)]
