from functools import partial
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Header, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.base.errors import Conflict, Invalid
from gradrill.catalogue import authoring, publishing
from gradrill.catalogue.schemas import (
    CheckOut,
    ProblemOut,
    PublishIn,
    SourceIn,
    SourceOut,
    VersionOut,
)
from gradrill.web.dependencies import App, Number, Paged, Previewed, User
from gradrill.web.waiting import Wait, settled
from gradrill.work.assignments import sharing
from gradrill.work.attempts.schemas import AnswersIn
from gradrill_graders.reports import Grade, Variant

router = APIRouter(tags=["Authoring"], prefix="/problems/{slug}")

_STILL_RUNNING: dict[int | str, dict[str, object]] = {
    202: {"model": CheckOut, "description": "The check is still running"}
}


@router.get("/source")
def get_source(
    app: App, account: User, slug: str, response: Response, version: Number = None
) -> SourceOut:
    """Of a built-in problem, or of one of your own. The `ETag` is for `If-Match` when you save."""
    with app.database.reading() as session:
        found = authoring.readable(session, account, slug, version)
    response.headers["ETag"] = authoring.etag(found)
    return SourceOut(source=found.text, files=found.file_digests, version=found.number)


@router.put("")
async def save_problem(
    app: App,
    account: User,
    slug: str,
    body: SourceIn,
    response: Response,
    if_match: Annotated[str | None, Header()] = None,
    if_none_match: Annotated[str | None, Header()] = None,
) -> VersionOut:
    """Store a new draft version. If it does not load, the answer is 422 with the `line`.

    If some of its `files` have yet to be added, it is 422 with the names that are `lacking`.
    """
    conditions = {"if_match": if_match, "if_none_match": if_none_match}
    save = partial(authoring.save, app, account, slug, body.source, body.files, **conditions)
    version = await app.preview_threads.run(account.id, save)
    response.headers["ETag"] = authoring.etag(version)
    return VersionOut.of(version)


@router.get("/versions")
def list_versions(app: App, account: User, slug: str, page: Paged) -> list[VersionOut]:
    """Newest first."""
    with app.database.reading() as session:
        authoring.readable(session, account, slug)
        return [VersionOut.of(version) for version in page.of(session, authoring.versions_of(slug))]


@router.get("/preview")
async def preview_problem(previewed: Previewed) -> Variant:
    """The variant of any seed, with its keys, hints and solution."""
    return await previewed.variant()


@router.post("/try")
async def try_answers(previewed: Previewed, body: AnswersIn) -> Grade:
    """Mark answers to the variant of a seed. Nothing is stored."""
    return await previewed.mark(body.answers)


@router.post("/check", responses=_STILL_RUNNING)
async def run_check(
    app: App,
    account: User,
    slug: str,
    response: Response,
    version: Number = None,
    wait: Wait = 0,
) -> CheckOut:
    """Run the publishing check afresh, without publishing."""
    number = await run_in_threadpool(publishing.request_check, app.database, account, slug, version)
    state = await get_check(app, account, slug, number, wait)
    return _accepted_if_running(state, response)


@router.get("/check")
async def get_check(
    app: App, account: User, slug: str, version: Number = None, wait: Wait = 0
) -> CheckOut:
    """The progress or the report of a version's last check."""
    return await settled(partial(publishing.check_of, app, account, slug, version), wait)


@router.delete("/check", status_code=204)
def cancel_checks(app: App, account: User, slug: str) -> None:
    """Cancel the problem's checks that are waiting or running, and any publication after them."""
    publishing.cancel_checks(app.database, account, slug)


@router.post("/publish", responses=_STILL_RUNNING)
async def publish(
    app: App,
    account: User,
    slug: str,
    response: Response,
    body: PublishIn | None = None,
    confirm: Annotated[bool, Header()] = False,
    wait: Wait = 0,
) -> CheckOut:
    """Publish a version once it has passed the check. If it fails: 422, with the `report`.

    After a 202, follow it with `GET` on its check. If it would give away work for credit: 409,
    with what is `affected`, until you send `Confirm: true`.
    """
    request = partial(sharing.publish, app.database, account, slug, body or PublishIn())
    number = await run_in_threadpool(request, confirmed=confirm)
    state = await get_check(app, account, slug, number, wait)
    if state.report and not state.report.passed:
        first = state.report.findings[0]
        message = f"Version {state.version} did not pass the check. {first.place}{first.message}"
        raise Invalid(message, report=state.report, line=first.line)
    if state.check != "running" and not state.published:
        raise Conflict("A later request has taken the place of this one.")
    return _accepted_if_running(state, response)


@router.post("/retire")
def retire(app: App, account: User, slug: str) -> ProblemOut:
    """Stop new practice. Its attempts and assignments carry on, and publishing brings it back."""
    return ProblemOut.of(publishing.retire(app.database, account, slug))


def _accepted_if_running(state: CheckOut, response: Response) -> CheckOut:
    if state.check == "running":
        response.status_code = HTTPStatus.ACCEPTED
    return state
