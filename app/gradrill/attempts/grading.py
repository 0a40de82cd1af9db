"""Grades a stored submission. It is safe to do twice, and to be killed at any point."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.attempts.models import Attempt, Grading, Submission
from gradrill.catalogue.models import Version
from gradrill.database import Database
from gradrill_graders.grader import Grader
from gradrill_graders.reports import Grade
from gradrill_graders.verdicts import MARKED


def pending_submissions(database: Database) -> Sequence[tuple[str, str]]:
    """The account's id and the submission's, oldest first."""
    query = select(Attempt.account_id, Submission.id).join(Submission).filter_by(pending=True)
    with database.reading() as session:
        return session.execute(query.order_by(Submission.received_at)).all()


def grade_submission(database: Database, grader: Grader, id: str) -> None:
    query = (
        select(Submission, Attempt.variant, Attempt.exam_id, Version.id, Version.source)
        .join_from(Submission, Attempt)
        .join(Version)
        .where(Submission.id == id, Submission.pending)
    )
    while True:
        with database.reading() as session:
            row = session.execute(query).unique().first()
        if not row:
            return
        submission, variant, exam_id, version_id, source = row
        grade = grader.grade(source, variant, submission.answers, submission.seed, bool(exam_id))
        with database.writing() as session:
            if _record(session, id, version_id, grade):
                return


def _record(session: Session, id: str, version_id: int, grade: Grade) -> bool:
    """False if a regrade has moved the attempt to another version meanwhile, or it is gone."""
    query = select(Submission, Attempt.version_id, Attempt.regrade_reason).join(Attempt)
    row = session.execute(query.where(Submission.id == id)).unique().first()
    if not row or row.version_id != version_id:
        return False
    submission, _, reason = row
    if submission.pending:
        submission.pending = False
        session.execute(update(Attempt).filter_by(id=submission.attempt_id).values(noted=False))
        grade = _earlier_mark(session, submission, version_id) or grade
        if not submission.grade:
            submission.record(grade, version_id)
        elif grade.verdict in MARKED:  # it came between a regrade's dry run and its application
            submission.record(grade, version_id, reason)
    return True


def _earlier_mark(session: Session, submission: Submission, version_id: int) -> Grade | None:
    """Answers keep the grade that they have had, even if their code behaves at random."""
    return session.scalar(
        select(Grading.grade)
        .where(Grading.verdict.in_(MARKED), Grading.version_id == version_id)
        .join(Submission)
        .filter_by(attempt_id=submission.attempt_id, digest=submission.digest)
        .order_by(Grading.id.desc())
        .limit(1)
    )
