from fastapi import APIRouter

from gradrill.reports.planner.choosing import start_mock
from gradrill.web.dependencies import App, IdempotencyKey, Paged, User
from gradrill.web.lanes import MOCKS, SITTINGS
from gradrill.web.waiting import Received, Wait, finished, finished_and_named
from gradrill.work.exams import sittings
from gradrill.work.exams.papers import PAPERS
from gradrill.work.exams.schemas import ExamIn, ExamOut, ExamSummary, PaperOut

router = APIRouter(tags=["Mock exams"])


@router.get("/papers")
def list_papers(_: User) -> list[PaperOut]:
    return [PaperOut(name=name, title=p.title, about=p.about) for name, p in PAPERS.items()]


@router.post("/exams", status_code=201)
async def start_exam(
    app: App, account: User, body: ExamIn, idempotency_key: IdempotencyKey = None
) -> ExamOut:
    """Start the clock on fresh variants. Answer with each attempt's draft."""
    id = await MOCKS.run_for(account.id, start_mock, app, account, body, idempotency_key or None)
    return ExamOut.in_full(await finished(app, account, id))


@router.get("/exams")
def list_exams(app: App, account: User, page: Paged) -> list[ExamSummary]:
    """Your own, newest first."""
    with app.database.reading() as session:
        exams = page.of(session, sittings.exams_of(account))
        return list(map(ExamSummary.of, sittings.sittings(session, exams, in_full=False)))


@router.get("/exams/{id}")
async def get_exam(app: App, account: User, id: str, wait: Wait = 0) -> ExamOut:
    """`wait` is for it to be finished."""
    return ExamOut.in_full(await finished_and_named(app, account, id, wait))


@router.post("/exams/{id}/finish")
async def finish_exam(at: Received, app: App, account: User, id: str, wait: Wait = 0) -> ExamOut:
    """End it now, and have the saved drafts marked."""
    await SITTINGS.run(sittings.finish, app, account, id, at)
    return ExamOut.in_full(await finished_and_named(app, account, id, wait))
