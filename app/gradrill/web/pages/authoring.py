"""An instructor's problems, and the editor. Its script saves, checks and publishes by the API."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.base.errors import Invalid, Refusal
from gradrill.catalogue import authoring, keepers, publishing, starters
from gradrill.catalogue.schemas import FileOut, ListingIn
from gradrill.catalogue.versions import built_in
from gradrill.web.dependencies import Number
from gradrill.web.question_form import reopening, typed
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.regrading.scope import count_behind
from gradrill_graders.files.relisting import relisted
from gradrill_graders.flaws import Flaw

router = APIRouter(prefix="/authoring")

_LISTED = 50
Text = Annotated[str, Form(max_length=200)]


@router.get("")
def own_problems(visit: Visiting) -> Response:
    with visit.database.reading() as session:
        keepers.require_writer(session, visit.account)
        return visit.render(
            "authoring/index.html",
            own=session.scalars(authoring.own_problems(visit.account)).all(),
            built_in=session.scalars(built_in()).all(),
            kinds=starters.KINDS,
            form_kinds=typed.KINDS,
            slug="",
            start="",
        )


@router.post("")
async def create_problem(visit: Visiting, slug: Text, start: Text) -> Response:
    slug = "-".join(slug.lower().split())
    create = partial(authoring.create, visit.app, visit.account, slug, start)
    try:
        await visit.app.preview_threads.run(visit.account.id, create)
    except Refusal as refusal:
        return await run_in_threadpool(own_problems, visit.showing(refusal, slug=slug, start=start))
    return redirect(f"/authoring/{slug}")


@router.get("/{slug}")
def editor(visit: Visiting, slug: str) -> Response:
    with visit.database.reading() as session:
        version = authoring.own(session, visit.account, slug)
        files = [FileOut.of(file).model_dump() for file in version.files]
        etag = authoring.etag(version)
        fits_form = bool(reopening.reopened(version.text))
        return visit.render(
            "authoring/editor.html", version=version, files=files, etag=etag, fits_form=fits_form
        )


@router.post("/{slug}/listing")
def listing(visit: Visiting, slug: str, body: ListingIn) -> dict[str, str]:
    """The source that was sent, with a file in another of its lists. Nothing is stored."""
    with visit.database.reading() as session:
        authoring.own(session, visit.account, slug)
    try:
        return {"source": relisted(body.source, body.name, body.role)}
    except Flaw as flaw:
        raise Invalid(str(flaw), line=flaw.line) from None


@router.get("/{slug}/state")
def state(visit: Visiting, slug: str, version: Number = None) -> Response:
    """The check of the version in the editor, what is published, and the other versions."""
    with visit.database.reading() as session:
        shown = authoring.own(session, visit.account, slug, version)
        versions = session.scalars(authoring.versions_of(slug).limit(_LISTED)).all()
        return visit.render(
            "authoring/state.html",
            version=shown,
            versions=versions,
            reports=publishing.reports_on(session, [shown, *versions]),
            left_behind=shown.problem.owner_id == visit.account.id and count_behind(session, slug),
        )
