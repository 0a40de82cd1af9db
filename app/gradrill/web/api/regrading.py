from functools import partial

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from gradrill.catalogue import authoring
from gradrill.web.dependencies import App, Paged, User
from gradrill.web.waiting import Wait, settled
from gradrill.work.attempts.schemas import AttemptIn
from gradrill.work.regrading import outcomes, requests
from gradrill.work.regrading.outcomes import MarkChange
from gradrill.work.regrading.schemas import ApplyIn, ProposalOut, RegradeOut

router = APIRouter(tags=["Regrading"])


@router.post("/problems/{slug}/regrades", status_code=201)
async def start_dry_run(app: App, account: User, slug: str, wait: Wait = 0) -> RegradeOut:
    """Work out what the published version would give every other attempt. No mark changes."""
    id = await run_in_threadpool(requests.begin, app.database, account, slug)
    return await get_regrade(app, account, id, wait)


@router.get("/problems/{slug}/regrades")
def list_regrades(app: App, account: User, slug: str, page: Paged) -> list[RegradeOut]:
    """Newest first."""
    with app.database.reading() as session:
        authoring.own(session, account, slug)
        found = page.of(session, requests.of_problem(slug))
        return [requests.regrade_out(session, app.tasks, regrade) for regrade in found]


@router.post("/assignments/{id}/regrades", status_code=201)
async def start_dry_run_in_assignment(
    app: App, account: User, id: str, body: AttemptIn, wait: Wait = 0
) -> RegradeOut:
    """The same for one problem in one assignment, whoever wrote it."""
    regrade = await run_in_threadpool(requests.begin, app.database, account, body.problem, id)
    return await get_regrade(app, account, regrade, wait)


@router.get("/regrades/{id}")
async def get_regrade(app: App, account: User, id: str, wait: Wait = 0) -> RegradeOut:
    return await settled(partial(requests.state_of, app, account, id), wait)


@router.get("/regrades/{id}/attempts")
def list_affected(app: App, account: User, id: str, page: Paged) -> list[ProposalOut]:
    """Those with a mark that changes, and then those that are skipped, in your own courses."""
    with app.database.reading() as session:
        query = outcomes.noteworthy(requests.own_regrade(session, account, id), account)
        return [ProposalOut.of(session, proposal) for proposal in page.of(session, query)]


@router.get("/regrades/{id}/marks")
def list_changed_marks(app: App, account: User, id: str, page: Paged) -> list[MarkChange]:
    """For each student and assignment that it touches, the gradebook's mark before and after."""
    with app.database.reading() as session:
        regrade = requests.own_regrade(session, account, id)
        papers = page.of(session, outcomes.changed_papers(regrade, account))
        return [outcomes.mark_change(session, regrade, paper) for paper in papers]


@router.post("/regrades/{id}/apply")
async def apply_regrade(
    app: App, account: User, id: str, body: ApplyIn, wait: Wait = 0
) -> RegradeOut:
    """Give the marks that the dry run showed. The old ones stay in each submission's history."""
    await run_in_threadpool(requests.approve, app.database, account, id, body.reason)
    return await get_regrade(app, account, id, wait)
