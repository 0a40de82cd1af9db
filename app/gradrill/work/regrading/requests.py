"""What both the API and the pages do with a regrade."""

from fastapi.concurrency import run_in_threadpool

from gradrill.accounts.models import Account
from gradrill.base.tasks import wait_for
from gradrill.catalogue import authoring
from gradrill.catalogue.models import Problem
from gradrill.web.context import Context
from gradrill.work.assignments import setting as assignments
from gradrill.work.models.regrades import Regrade
from gradrill.work.regrading import outcomes as service
from gradrill.work.regrading.schemas import RegradeOut


def begin(app: Context, account: Account, slug: str) -> str:
    with app.database.writing() as session:
        return service.begin(session, authoring.own(session, account, slug).problem).id


def begin_in_assignment(app: Context, account: Account, assignment_id: str, slug: str) -> str:
    with app.database.writing() as session:
        assignments.problem_in(assignments.taught(session, account, assignment_id), slug)
        return service.begin(session, session.get_one(Problem, slug), assignment_id).id


def approve(app: Context, account: Account, id: str, reason: str) -> None:
    with app.database.writing() as session:
        service.approve(service.own_regrade(session, account, id), reason)


async def advanced(app: Context, account: Account, id: str, wait: float) -> RegradeOut:
    """How it stands once its present step is done, or `wait` seconds are up."""

    def look() -> tuple[Regrade, RegradeOut]:
        with app.database.reading() as session:
            regrade = service.own_regrade(session, account, id)
            return regrade, RegradeOut.of(session, regrade, service.progress(app.chores, regrade))

    regrade, state = await run_in_threadpool(look)
    if not regrade.busy:
        return state
    await wait_for(service.start(app.database, app.chores, regrade), wait)
    return (await run_in_threadpool(look))[1]
