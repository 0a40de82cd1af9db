"""Starts a student's own mock exam."""

from collections.abc import Sequence
from datetime import timedelta

from limits import RateLimitItemPerMinute
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import now
from gradrill.work.attempts.dealing import deal_paper, draw_paper
from gradrill.work.exams import papers
from gradrill.work.exams.schemas import MAX_SECONDS, ExamIn
from gradrill.work.exams.sittings import exams_of
from gradrill.work.models.exams import Exam
from gradrill.work.rules.visibility import on_offer

_NEW_EXAMS = RateLimitItemPerMinute(60)


def start(
    app: Context, account: Account, request: ExamIn, slugs: Sequence[str], key: str | None
) -> str:
    """The exam's id. The same `key` gives the same exam, so that a double click starts one."""
    app.throttle.count(_NEW_EXAMS, "new exams", account.id)
    paper = papers.PAPERS.get(request.paper or "")
    with app.database.reading() as session:
        if earlier := _started_with(session, account, key):
            return earlier.id
        versions = [on_offer(session, account, slug) for slug in slugs]
    variants = draw_paper(app.grader, versions)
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
        deal_paper(session, account, versions, variants, marks, exam)
    return exam.id


def _started_with(session: Session, account: Account, key: str | None) -> Exam | None:
    return session.scalar(exams_of(account).filter_by(idempotency_key=key)) if key else None
