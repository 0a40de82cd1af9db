from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.web.callers import Instructor
from gradrill.web.context import App
from gradrill.web.rendering import redirect, render
from gradrill.work.regrading import outcomes as service
from gradrill.work.regrading import requests as actions
from gradrill.work.regrading.schemas import ProposalOut

router = APIRouter()

_LISTED = 200


@router.post("/authoring/{slug}/regrades")
def begin_regrade(app: App, account: Instructor, slug: str) -> Response:
    return redirect(f"/regrades/{actions.begin(app, account, slug)}")


@router.post("/assignments/{id}/regrades")
def begin_regrade_in_assignment(
    app: App, account: Instructor, id: str, problem: Annotated[str, Form(max_length=100)]
) -> Response:
    return redirect(f"/regrades/{actions.begin_in_assignment(app, account, id, problem)}")


@router.get("/regrades/{id}")
async def regrade_page(request: Request, app: App, account: Instructor, id: str) -> Response:
    def listed() -> list[ProposalOut]:
        with app.database.reading() as session:
            query = service.noteworthy(service.own_regrade(session, account, id)).limit(_LISTED)
            return [ProposalOut.of(session, proposal) for proposal in session.scalars(query)]

    regrade = await actions.advanced(app, account, id, wait=2)
    proposals = await run_in_threadpool(listed)
    return render(request, "authoring/regrade.html", regrade=regrade, proposals=proposals)


@router.post("/regrades/{id}")
def approve_regrade(
    app: App, account: Instructor, id: str, reason: Annotated[str, Form(max_length=2000)]
) -> Response:
    actions.approve(app, account, id, reason)
    return redirect(f"/regrades/{id}")
