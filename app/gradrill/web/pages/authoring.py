"""An instructor's problems, and the editor. Its script saves, checks and publishes by the API."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.catalogue import authoring as service
from gradrill.catalogue import previews as actions
from gradrill.catalogue import starters
from gradrill.catalogue import versions as catalogue
from gradrill.catalogue.checks import Check
from gradrill.catalogue.schemas import Number
from gradrill.web.callers import Instructor
from gradrill.web.context import App, Context
from gradrill.web.rendering import redirect, render
from gradrill.work.regrading.outcomes import attempts_left_behind

router = APIRouter(prefix="/authoring")

_LISTED = 50
Text = Annotated[str, Form(max_length=200)]


@router.get("")
def own_problems(request: Request, app: App, account: Instructor) -> Response:
    return _index(request, app, account)


@router.post("")
async def create(
    request: Request, app: App, account: Instructor, slug: Text, start: Text
) -> Response:
    def source() -> str:
        if start in starters.KINDS:
            return starters.source(start)
        with app.database.reading() as session:
            return service.readable(session, account, start.removeprefix("copy:")).source

    slug = "-".join(slug.lower().split())
    try:
        await actions.save(app, account, slug, await run_in_threadpool(source), if_none_match="*")
    except Refusal as refusal:
        return await run_in_threadpool(_index, request, app, account, refusal, slug, start)
    return redirect(f"/authoring/{slug}")


@router.get("/{slug}")
def editor(request: Request, app: App, account: Instructor, slug: str) -> Response:
    with app.database.reading() as session:
        version = service.own(session, account, slug)
        return render(request, "authoring/editor.html", version=version, etag=service.etag(version))


@router.get("/{slug}/state")
def state(
    request: Request, app: App, account: Instructor, slug: str, version: Number = None
) -> Response:
    """The check of the version in the editor, what is published, and the other versions."""
    with app.database.reading() as session:
        shown = service.own(session, account, slug, version)
        versions = session.scalars(service.versions_of(slug).limit(_LISTED)).all()
        ids = [shown.id, *(other.id for other in versions)]
        checks = session.scalars(select(Check).where(Check.version_id.in_(ids)))
        return render(
            request,
            "authoring/state.html",
            version=shown,
            versions=versions,
            reports={check.version_id: check.report for check in checks},
            left_behind=attempts_left_behind(session, shown.problem),
        )


def _index(
    request: Request,
    app: Context,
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
            own=session.scalars(service.own_problems(account)).all(),
            built_in=session.scalars(catalogue.published(None)).all(),
            kinds=starters.KINDS,
            slug=slug,
            start=start,
        )
