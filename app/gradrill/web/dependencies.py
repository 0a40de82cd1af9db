"""What a route can ask for by the type of a parameter. That is also how it says whom it admits."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from fastapi import Depends, Form, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Select
from sqlalchemy.orm import Session
from starlette.datastructures import FormData

from gradrill.accounts import tokens
from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.errors import Unauthenticated
from gradrill.catalogue.previews import Preview, preview_of
from gradrill.web import edits
from gradrill.work.context import WorkContext

SESSION_COOKIE = "gradrill_session"
MAX_FIELDS = 10_000  # in a form

_BEARER = HTTPBearer(auto_error=False, description="An API token, from the account page.")

Row = TypeVar("Row")
Seed = Annotated[int, Query(ge=0, lt=2**63)]
Number = Annotated[int | None, Query(ge=1, lt=2**31, description="By default, the latest.")]
IdempotencyKey = Annotated[str | None, Header(max_length=200)]
Box = Annotated[str, Form()]  # a text box of a form
Tick = Annotated[bool, Form()]  # a checkbox


async def _context(request: Request) -> WorkContext:
    context: WorkContext = request.app.state.context
    return context


App = Annotated[WorkContext, Depends(_context)]


def _find_visitor(
    request: Request, app: App, credentials: HTTPAuthorizationCredentials | None
) -> Account | None:
    account = None
    with app.database.reading() as session:
        if credentials:
            account = tokens.bearer(session, credentials.credentials, "api")
        elif secret := request.cookies.get(SESSION_COOKIE):
            account = tokens.bearer(session, secret, "session")
        if account and not request.scope["path"].startswith("/api/"):
            request.state.seen = edits.latest(session)  # before the page reads anything
    request.state.account = account
    return account


async def _visitor(
    request: Request,
    app: App,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> Account | None:
    if app.database.reads_at_once:  # in less time than it takes to pass this to a thread
        return _find_visitor(request, app, credentials)
    return await run_in_threadpool(_find_visitor, request, app, credentials)


Visitor = Annotated[Account | None, Depends(_visitor)]


async def _user(account: Visitor) -> Account:
    if not account:
        message = "Log in, or send a valid API token as `Authorization: Bearer TOKEN`."
        raise Unauthenticated(message, {"WWW-Authenticate": "Bearer"})
    return account


User = Annotated[Account, Depends(_user)]


async def administrator(account: User) -> Account:
    require(account, "run the site")
    return account


Administrator = Annotated[Account, Depends(administrator)]


async def _site(request: Request, app: App) -> str:
    if "url" in app.settings.model_fields_set:
        return app.settings.link("")
    return str(request.base_url).rstrip("/")


# What a link for the caller to pass on starts with. One that we email never trusts the request.
Site = Annotated[str, Depends(_site)]


async def _form(request: Request) -> FormData:
    return await request.form(max_files=0, max_fields=MAX_FIELDS)


Posted = Annotated[FormData, Depends(_form)]


def filled(form: FormData) -> dict[str, str]:
    """An empty box is a value that was not given."""
    return {
        name: text.strip() for name, text in form.items() if isinstance(text, str) and text.strip()
    }


class Page:
    """A list is a JSON array. If there is more, a `Link` header with `rel="next"` says where."""

    def __init__(
        self,
        request: Request,
        response: Response,
        limit: Annotated[int, Query(ge=1, le=500)] = 200,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> None:
        self._next = request.url.include_query_params(limit=limit, offset=offset + limit)
        self._response = response
        self._limit = limit
        self._offset = offset

    def of(self, session: Session, query: Select[Row]) -> list[Row]:
        rows = list(session.scalars(query.offset(self._offset).limit(self._limit + 1)).unique())
        if len(rows) > self._limit:
            self._response.headers["Link"] = f'<{self._next}>; rel="next"'
        return rows[: self._limit]

    def among(self, rows: Sequence[Row]) -> list[Row]:
        if len(rows) > (end := self._offset + self._limit):
            self._response.headers["Link"] = f'<{self._next}>; rel="next"'
        return list(rows[self._offset : end])


Paged = Annotated[Page, Depends()]


def stored_preview(
    app: App, account: User, slug: str, seed: Seed = 0, version: Number = None
) -> Preview:
    """The one that a route's path and query ask for."""
    return preview_of(app, account, slug, version, seed)


Previewed = Annotated[Preview, Depends(stored_preview)]
