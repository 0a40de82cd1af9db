import time
from functools import partial
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.catalogue import batches
from gradrill.catalogue.batches import BatchIn, BatchOut
from gradrill.catalogue.quizzes import storing
from gradrill.catalogue.quizzes.reading import MAX_BYTES
from gradrill.catalogue.quizzes.schemas import ImportReport
from gradrill.web.dependencies import App, User
from gradrill.web.lanes import Lane
from gradrill.web.receiving import FILE_BODY, received
from gradrill.web.waiting import Wait, settled

router = APIRouter(tags=["Authoring"])

IMPORTS = Lane("imports", 1, patience=1)
_TOPIC = "For every problem. By default, each has that of its category or its quiz."
Topic = Annotated[str, Query(max_length=100, description=_TOPIC)]


@router.post("/imports", openapi_extra=FILE_BODY)
async def import_quiz(request: Request, app: App, account: User, topic: Topic = "") -> ImportReport:
    """The body is Moodle XML, GIFT, or QTI 1.2 from Canvas. Each question becomes a draft."""
    await run_in_threadpool(storing.expect, app, account)
    async with received(request, account.id, MAX_BYTES) as file:
        return await IMPORTS.run(storing.import_quiz, app, account, file, topic)


@router.post(
    "/publications", responses={202: {"model": BatchOut, "description": "Some are still waiting"}}
)
async def publish_drafts(
    app: App, account: User, body: BatchIn, response: Response, wait: Wait = 0
) -> BatchOut:
    """Check these drafts, and publish each that passes. After a 202, send it again to follow it.

    A problem that has been published or retired is left as it is.
    """
    deadline = time.monotonic() + wait
    await run_in_threadpool(batches.request, app, account, body)
    look = partial(batches.standing, app, account, body.problems)
    batch = await settled(look, wait)
    while batch.waiting and (left := deadline - time.monotonic()) > 0:
        batch = await settled(look, left)
    response.status_code = HTTPStatus.ACCEPTED if batch.waiting else HTTPStatus.OK
    return batch
