"""Importing a quiz, and publishing all that came from it."""

import io
from collections.abc import Awaitable
from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.accounts.permissions import require
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.catalogue import batches
from gradrill.catalogue.quizzes import storing
from gradrill.catalogue.quizzes.reading import MAX_BYTES, TOO_LARGE
from gradrill.catalogue.quizzes.schemas import ImportReport
from gradrill.web.api import imports as api
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visit, Visiting

router = APIRouter(prefix="/imports")


@router.get("")
def import_page(visit: Visiting) -> Response:
    require(visit.account, "write problems")
    return visit.render("imports/index.html", max_bytes=MAX_BYTES, too_large=TOO_LARGE)


@router.post("")
async def import_by_form(
    visit: Visiting,
    file: Annotated[bytes, File()] = b"",
    topic: Annotated[str, Form(max_length=100)] = "",
) -> Response:
    await run_in_threadpool(storing.expect, visit.app, visit.account)
    given = (visit.app, visit.account, io.BytesIO(file), topic)
    return await _report(visit, api.IMPORTS.run(storing.import_quiz, *given))


@router.post("/file")
async def import_by_script(visit: Visiting, topic: api.Topic = "") -> Response:
    """A form cannot hold a large file, so the page's script sends it as the body."""
    return await _report(visit, api.import_quiz(visit.request, visit.app, visit.account, topic))


@router.post("/publish")
def publish_all(
    visit: Visiting,
    problems: Annotated[str, Form()] = "",
    audience: Annotated[str, Form()] = "courses",
) -> Response:
    given = validated(batches.BatchIn, {"problems": problems.split(), "audience": audience})
    batches.request(visit.app, visit.account, given)
    return redirect(f"/imports/checks?of={len(given.problems)}")


@router.get("/checks")
def checks(visit: Visiting, of: Annotated[int, Query(ge=0, le=10**6)] = 0) -> Response:
    batch, _ = batches.standing(visit.app, visit.account)
    return visit.render("imports/checks.html", batch=batch, total=max(of, len(batch.waiting)))


async def _report(visit: Visit, importing: Awaitable[ImportReport]) -> Response:
    try:
        report = await importing
    except Refusal as refusal:
        return await run_in_threadpool(import_page, visit.showing(refusal))

    def page() -> Response:
        slugs = [problem.slug for problem in report.problems]
        published = set(batches.standing(visit.app, visit.account, slugs)[0].published)
        return import_page(visit.showing(report=report, published=published))

    return await run_in_threadpool(page)
