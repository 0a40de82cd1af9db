"""Grades a stored submission. It is safe to do twice at once, and to be killed at any point."""

import time

from sqlalchemy import select

from gradrill.base import metrics
from gradrill.base.database import Database
from gradrill.work.grading import claims
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Grading, Submission, with_source
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader, fault_for
from gradrill_graders.reports import Grade
from gradrill_graders.sandbox import SandboxError

# A submission and its attempt, with its version's source loaded.
Work = tuple[Submission, Attempt]


def grade_submission(
    database: Database, grader: Grader, id: str, work: Work | None = None
) -> Grading | None:
    """The grading, if this call recorded one. Raises SandboxError if it is to be tried again."""
    while work := work or _pending(database, id):
        (submission, attempt), started = work, time.perf_counter()
        grade = _grade(database, grader, submission, attempt)
        with database.writing(attempt.account_id) as session:
            grading = ledger.add_grade(session, attempt, submission, grade)
        if grading:
            metrics.graded(grading.verdict, time.perf_counter() - started)
            return grading
        work = None  # a regrade may have moved the attempt to another version meanwhile
    return None


def _pending(database: Database, id: str) -> Work | None:
    query = select(Submission, Attempt).join(Attempt).where(Submission.id == id, Submission.pending)
    with database.reading() as session:
        row = session.execute(query.options(with_source())).unique().first()
    return (row[0], row[1]) if row else None


def _grade(database: Database, grader: Grader, submission: Submission, attempt: Attempt) -> Grade:
    source, answers = attempt.version.source, submission.answers
    try:
        return grader.verdict(source, attempt.variant, answers, submission.seed, attempt.is_timed)
    except ProblemError as error:
        return fault_for(error)
    except SandboxError as error:
        grader.start()  # raises if nothing can be graded, which is not this submission's doing
        if claims.put_back(database, attempt.account_id, submission.id):
            raise
        return fault_for(error)
