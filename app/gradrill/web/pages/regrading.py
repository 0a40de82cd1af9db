from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.web.dependencies import App, User
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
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
async def regrade_page(visit: Visiting, id: str) -> Response:
    state = await settled(partial(requests.state_of, visit.app, visit.account, id), wait=2)

    def page() -> Response:
        with visit.database.reading() as session:
            regrade = requests.own_regrade(session, visit.account, id)
            papers = session.scalars(
                outcomes.changed_papers(regrade, visit.account).limit(_LISTED)
            ).all()
            noteworthy = outcomes.noteworthy(regrade, visit.account)
            proposals = session.scalars(noteworthy.limit(_LISTED)).all()
            return visit.render(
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
