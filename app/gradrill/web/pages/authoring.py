"""An instructor's problems, and the editor. Its script saves, checks and publishes by the API."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.catalogue import authoring, publishing, starters
from gradrill.catalogue.versions import built_in
from gradrill.web.callers import User
from gradrill.web.context import App
from gradrill.web.previewing import Number
from gradrill.web.rendering import redirect, render
from gradrill.work.regrading.scope import count_behind

router = APIRouter(prefix="/authoring")

_LISTED = 50
Text = Annotated[str, Form(max_length=200)]


@router.get("")
def own_problems(request: Request, app: App, account: User) -> Response:
    return _index(request, app, account)


@router.post("")
async def create(request: Request, app: App, account: User, slug: Text, start: Text) -> Response:
    slug = "-".join(slug.lower().split())
    try:
        await app.preview_threads.run(
            account.id, partial(authoring.create, app, account, slug, start)
        )
    except Refusal as refusal:
        return await run_in_threadpool(_index, request, app, account, refusal, slug, start)
    return redirect(f"/authoring/{slug}")


@router.get("/{slug}")
def editor(request: Request, app: App, account: User, slug: str) -> Response:
    with app.database.reading() as session:
        version = authoring.own(session, account, slug)
        return render(
            request, "authoring/editor.html", version=version, etag=authoring.etag(version)
        )


@router.get("/{slug}/state")
def state(request: Request, app: App, account: User, slug: str, version: Number = None) -> Response:
    """The check of the version in the editor, what is published, and the other versions."""
    with app.database.reading() as session:
        shown = authoring.own(session, account, slug, version)
        versions = session.scalars(authoring.versions_of(slug).limit(_LISTED)).all()
        return render(
            request,
            "authoring/state.html",
            version=shown,
            versions=versions,
            reports=publishing.reports_on(session, [shown, *versions]),
            left_behind=count_behind(session, slug),
        )


def _index(
    request: Request,
    app: App,
    account: Account,
    refusal: Refusal | None = None,
    slug: str = "",
    start: str = "",
) -> Response:
    with app.database.reading() as session:
        return render(
            request,
            "authoring/index.html",
            refusal,
            own=session.scalars(authoring.own_problems(account)).all(),
            built_in=session.scalars(built_in()).all(),
            kinds=starters.KINDS,
            slug=slug,
            start=start,
        )
