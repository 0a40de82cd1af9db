from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from gradrill.catalogue import authoring
from gradrill.web.callers import Instructor
from gradrill.web.context import App
from gradrill.web.paging import Paged
from gradrill.web.waiting import Wait
from gradrill.work.attempts.schemas import AttemptIn
from gradrill.work.regrading import outcomes as service
from gradrill.work.regrading import requests as actions
from gradrill.work.regrading.schemas import ApplyIn, ProposalOut, RegradeOut

router = APIRouter(tags=["Regrading"])


@router.post("/problems/{slug}/regrades", status_code=201)
async def start_dry_run(app: App, account: Instructor, slug: str, wait: Wait = 0) -> RegradeOut:
    """Work out what the published version would give every other attempt. No mark changes."""
    id = await run_in_threadpool(actions.begin, app, account, slug)
    return await actions.advanced(app, account, id, wait)


@router.get("/problems/{slug}/regrades")
def list_regrades(app: App, account: Instructor, slug: str, page: Paged) -> list[RegradeOut]:
    """Newest first."""
    with app.database.reading() as session:
        authoring.own(session, account, slug)
        return [
            RegradeOut.of(session, regrade, service.progress(app.chores, regrade))
            for regrade in page.of(session, service.of_problem(slug))
        ]


@router.post("/assignments/{id}/regrades", status_code=201)
async def start_dry_run_in_assignment(
    app: App, account: Instructor, id: str, body: AttemptIn, wait: Wait = 0
) -> RegradeOut:
    """The same for one problem in one assignment, whoever wrote it."""
    regrade = await run_in_threadpool(actions.begin_in_assignment, app, account, id, body.problem)
    return await actions.advanced(app, account, regrade, wait)


@router.get("/regrades/{id}")
async def get_regrade(app: App, account: Instructor, id: str, wait: Wait = 0) -> RegradeOut:
    return await actions.advanced(app, account, id, wait)


@router.get("/regrades/{id}/attempts")
def list_affected(app: App, account: Instructor, id: str, page: Paged) -> list[ProposalOut]:
    """Those with a mark that changes, and then those that are skipped."""
    with app.database.reading() as session:
        query = service.noteworthy(service.own_regrade(session, account, id))
        return [ProposalOut.of(session, proposal) for proposal in page.of(session, query)]


@router.post("/regrades/{id}/apply")
async def apply_regrade(
    app: App, account: Instructor, id: str, body: ApplyIn, wait: Wait = 0
) -> RegradeOut:
    """Give the marks that the dry run showed. The old ones stay in each submission's history."""
    await run_in_threadpool(actions.approve, app, account, id, body.reason)
    return await actions.advanced(app, account, id, wait)
