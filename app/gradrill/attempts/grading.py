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
        select(Submission, Attempt.variant, Version.source)
        .join_from(Submission, Attempt)
        .join(Version)
        .where(Submission.id == id, Submission.pending)
    )
    with database.reading() as session:
        row = session.execute(query).unique().first()
    if not row:
        return
    submission, variant, source = row
    grade = grader.grade(source, variant, submission.answers, submission.seed)
    with database.writing() as session:
        claim = update(Submission).filter_by(id=id, pending=True).values(pending=False)
        if session.scalar(claim.returning(Submission.id)):
            grade = _earlier_mark(session, submission) or grade
            session.add(
                Grading(submission_id=id, verdict=grade.verdict, score=grade.score, grade=grade)
            )


def _earlier_mark(session: Session, submission: Submission) -> Grade | None:
    """Answers keep the grade that they have had, even if their code behaves at random."""
    return session.scalar(
        select(Grading.grade)
        .where(Grading.verdict.in_(MARKED))
        .join(Submission)
        .filter_by(attempt_id=submission.attempt_id, digest=submission.digest)
        .order_by(Grading.id.desc())
        .limit(1)
    )
