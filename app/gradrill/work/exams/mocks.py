"""What both the API and the pages do with an exam."""

import asyncio
import time
from datetime import datetime, timedelta

from limits import RateLimitItemPerMinute
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import NotFound
from gradrill.catalogue.versions import on_offer
from gradrill.reports.planner import records
from gradrill.reports.planner.planning import topic_strengths
from gradrill.web.context import Context
from gradrill.web.lanes import SITTINGS
from gradrill.work.attempts.finding import draw
from gradrill.work.exams import papers
from gradrill.work.exams import sittings as service
from gradrill.work.exams.schemas import MAX_SECONDS, ExamIn
from gradrill.work.exams.sittings import Sitting
from gradrill.work.grading.pool import wait_for
from gradrill.work.models.exams import Exam

_NEW_EXAMS = RateLimitItemPerMinute(60)


def start(app: Context, account: Account, request: ExamIn, key: str | None) -> str:
    """The exam's id. The same `key` gives the same exam, so that a double click starts one."""
    app.throttle.count(_NEW_EXAMS, "new exams", account.id)
    paper = papers.PAPERS.get(request.paper or "")
    slugs = request.problems or _slugs(app, account, request.paper or "")
    with app.database.reading() as session:
        if earlier := _started_with(session, account, key):
            return earlier.id
        versions = [on_offer(session, account, slug) for slug in slugs]
    variants = [draw(app.grader, version) for version in versions]
    expected = min(60 * sum(version.info.minutes for version in versions), MAX_SECONDS)
    seconds = request.time_limit_seconds or expected
    with app.database.writing(account.id) as session:
        if earlier := _started_with(session, account, key):
            return earlier.id
        exam = Exam(
            account_id=account.id,
            title=paper.title if paper else "My own paper",
            time_limit_seconds=seconds,
            started_at=(started := now()),  # only now, so that drawing takes none of the time
            ends_at=started if request.on_paper else started + timedelta(seconds=seconds),
            closed=request.on_paper,
            on_paper=request.on_paper,
            idempotency_key=key,
        )
        marks = [(paper and paper.marks) or version.info.minutes for version in versions]
        service.set_paper(session, account, versions, variants, marks, exam)
    return exam.id


def _started_with(session: Session, account: Account, key: str | None) -> Exam | None:
    return session.scalar(service.exams_of(account).filter_by(idempotency_key=key)) if key else None


def _slugs(app: Context, account: Account, name: str) -> list[str]:
    if name not in papers.PAPERS:
        raise NotFound(f"There is no paper of that name. There are {', '.join(papers.PAPERS)}.")
    if name != papers.WEAK_TOPICS:
        return papers.from_pools(papers.PAPERS[name])
    student = records.student(app.database, account)
    strengths = topic_strengths(student.candidates, student.memories, student.today)
    return papers.from_weak_topics(student.candidates, student.memories, strengths)


def finish(app: Context, account: Account, id: str, at: datetime) -> None:
    with app.database.writing(account.id) as session:
        service.finish(session, service.own_exam(session, account, id), at)
    app.pool.grade_pending()


def stop_clock(app: Context, account: Account, id: str, at: datetime) -> None:
    """The least that ends it, for when a whole class does so at once. The rest soon follows."""
    with app.database.writing(account.id) as session:
        exam = service.own_exam(session, account, id)
        exam.ends_at = min(exam.ends_at, at)


async def sitting(
    app: Context, account: Account, id: str, wait: float = 0, *, finish_at: datetime | None = None
) -> Sitting:
    """The exam as it stands once it is finished, or `wait` seconds are up."""

    def look(finish_at: datetime | None) -> Sitting:
        if finish_at:
            finish(app, account, id, finish_at)
        with app.database.reading() as session:
            (found,) = service.sittings(session, [service.own_exam(session, account, id)])
        if found.status == "grading" and not found.exam.closed:
            return look(now())
        return found

    deadline = time.monotonic() + wait
    while (found := await SITTINGS.run(look, finish_at)).status != "finished":
        finish_at = None
        if (left := deadline - time.monotonic()) <= 0:
            break
        if found.pending:
            await wait_for(app.pool.watch(found.pending[-1].id), left)
        else:
            await asyncio.sleep(min(left, found.exam.seconds_left, 2))
    return found
