"""The preview pane, which the editor and `gradrill preview` both show."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.web.dependencies import Previewed
from gradrill.web.rendering import render
from gradrill.work.attempts.schemas import AnswersIn
from gradrill_graders.reports import Reading

router = APIRouter(prefix="/authoring/{slug}")


@router.get("/preview")
async def preview_pane(request: Request, previewed: Previewed) -> Response:
    variant, info = await previewed.variant(), await previewed.info()
    # In a thread, as figures are drawn on the way.
    return await run_in_threadpool(
        lambda: render(request, "authoring/preview.html", variant=variant, info=info)
    )


@router.post("/read")
async def read_in_pane(previewed: Previewed, body: AnswersIn) -> dict[str, Reading]:
    return await previewed.read(body.answers)


@router.post("/try")
async def try_in_pane(request: Request, previewed: Previewed, body: AnswersIn) -> Response:
    return render(request, "fragments/feedback.html", grade=await previewed.mark(body.answers))
