from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.web.callers import User
from gradrill.web.context import App
from gradrill.web.rendering import redirect, render
from gradrill.web.waiting import settled
from gradrill.work.regrading import outcomes, requests
from gradrill.work.regrading.schemas import ProposalOut

router = APIRouter()

_LISTED = 200


@router.post("/authoring/{slug}/regrades")
def begin_regrade(app: App, account: User, slug: str) -> Response:
    return redirect(f"/regrades/{requests.begin(app.database, account, slug)}")


@router.post("/assignments/{id}/regrades")
def begin_regrade_in_assignment(
    app: App, account: User, id: str, problem: Annotated[str, Form(max_length=100)]
) -> Response:
    return redirect(f"/regrades/{requests.begin(app.database, account, problem, id)}")


@router.get("/regrades/{id}")
async def regrade_page(request: Request, app: App, account: User, id: str) -> Response:
    state = await settled(partial(requests.state_of, app, account, id), wait=2)

    def page() -> Response:
        with app.database.reading() as session:
            regrade = requests.own_regrade(session, account, id)
            papers = session.scalars(outcomes.changed_papers(regrade).limit(_LISTED)).all()
            proposals = session.scalars(outcomes.noteworthy(regrade, account).limit(_LISTED)).all()
            return render(
                request,
                "authoring/regrade.html",
                regrade=state,
                marks=[outcomes.mark_change(session, regrade, paper) for paper in papers],
                proposals=[ProposalOut.of(session, proposal) for proposal in proposals],
                listed=_LISTED,
            )

    return await run_in_threadpool(page)


@router.post("/regrades/{id}")
def approve_regrade(
    app: App, account: User, id: str, reason: Annotated[str, Form(max_length=2000)]
) -> Response:
    requests.approve(app.database, account, id, reason)
    return redirect(f"/regrades/{id}")
