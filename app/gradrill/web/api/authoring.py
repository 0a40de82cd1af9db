from functools import partial
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Header, Response

from gradrill.base.errors import Conflict, Invalid
from gradrill.catalogue import authoring as service
from gradrill.catalogue import previews as actions
from gradrill.catalogue import publishing
from gradrill.catalogue.previews import OnTrial
from gradrill.catalogue.schemas import CheckOut, Number, PublishIn, SourceIn, SourceOut, VersionOut
from gradrill.web.api.catalogue import ProblemOut
from gradrill.web.callers import Instructor
from gradrill.web.context import App
from gradrill.web.paging import Paged
from gradrill.web.waiting import Wait
from gradrill.work.attempts.schemas import AnswersIn
from gradrill_graders.reports import Grade, Variant

router = APIRouter(tags=["Authoring"], prefix="/problems/{slug}")

_STILL_RUNNING: dict[int | str, dict[str, object]] = {
    202: {"model": CheckOut, "description": "The check is still running"}
}


@router.get("/source")
def get_source(
    app: App, account: Instructor, slug: str, response: Response, version: Number = None
) -> SourceOut:
    """Of a built-in problem, or of one of your own. The `ETag` is for `If-Match` when you save."""
    with app.database.reading() as session:
        found = service.readable(session, account, slug, version)
    response.headers["ETag"] = service.etag(found)
    return SourceOut(source=found.source, version=found.number)


@router.put("")
async def save_problem(
    app: App,
    account: Instructor,
    slug: str,
    body: SourceIn,
    response: Response,
    if_match: Annotated[str | None, Header()] = None,
    if_none_match: Annotated[str | None, Header()] = None,
) -> VersionOut:
    """Store a new draft version. If it does not load, the answer is 422 with the `line`."""
    version = await actions.save(
        app, account, slug, body.source, if_match=if_match, if_none_match=if_none_match
    )
    response.headers["ETag"] = service.etag(version)
    return VersionOut.of(version)


@router.get("/versions")
def list_versions(app: App, account: Instructor, slug: str, page: Paged) -> list[VersionOut]:
    """Newest first."""
    with app.database.reading() as session:
        service.readable(session, account, slug)
        return [VersionOut.of(version) for version in page.of(session, service.versions_of(slug))]


@router.get("/preview")
async def preview_problem(trial: OnTrial) -> Variant:
    """The variant of any seed, with its keys, hints and solution."""
    return await trial.variant()


@router.post("/try")
async def try_answers(trial: OnTrial, body: AnswersIn) -> Grade:
    """Mark answers to the variant of a seed. Nothing is stored."""
    return await trial.mark(body.answers)


@router.post("/check", responses=_STILL_RUNNING)
async def run_check(
    app: App,
    account: Instructor,
    slug: str,
    response: Response,
    version: Number = None,
    wait: Wait = 0,
) -> CheckOut:
    """Run the publishing check afresh, without publishing."""
    state = await actions.checked(app, account, slug, version, wait, publishing.request_check)
    return _accepted_if_running(state, response)


@router.get("/check")
async def get_check(
    app: App, account: Instructor, slug: str, version: Number = None, wait: Wait = 0
) -> CheckOut:
    """The progress or the report of a version's last check."""
    return await actions.checked(app, account, slug, version, wait)


@router.post("/publish", responses=_STILL_RUNNING)
async def publish(
    app: App,
    account: Instructor,
    slug: str,
    response: Response,
    body: PublishIn | None = None,
    wait: Wait = 0,
) -> CheckOut:
    """Publish a version once it has passed the check. If it fails: 422, with the `report`.

    With no body it is published to everyone. After a 202, follow it with `GET` on its check.
    """
    request = (
        partial(publishing.request_publication, audience=body.audience)
        if body
        else publishing.request_usual_publication
    )
    state = await actions.checked(app, account, slug, body.version if body else None, wait, request)
    if state.report and not state.report.passed:
        first = state.report.findings[0]
        message = f"Version {state.version} did not pass the check. {first.place}{first.message}"
        raise Invalid(message, report=state.report, line=first.line)
    if state.check != "running" and not state.published:
        raise Conflict("A later request has taken the place of this one.")
    return _accepted_if_running(state, response)


@router.post("/retire")
def retire(app: App, account: Instructor, slug: str) -> ProblemOut:
    """Stop new attempts. Existing ones carry on, and publishing brings the problem back."""
    with app.database.writing() as session:
        version = service.own(session, account, slug)
        publishing.retire(session, version.problem)
        return ProblemOut.of(version)


def _accepted_if_running(state: CheckOut, response: Response) -> CheckOut:
    if state.check == "running":
        response.status_code = HTTPStatus.ACCEPTED
    return state
