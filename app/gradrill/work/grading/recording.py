"""Grades a stored submission. It is safe to do twice at once, and to be killed at any point."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import select

from gradrill.base import metrics
from gradrill.base.database import Database
from gradrill.work.grading import claims
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Grading, Submission, with_source
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader, ToMark, fault_for
from gradrill_graders.reports import Grade
from gradrill_graders.sandbox import SandboxError

# A submission and its attempt, with its version's source loaded.
Work = tuple[Submission, Attempt]


class Graded(NamedTuple):
    attempt: Attempt
    submission: Submission
    grade: Grade
    seconds: float


def grade_submission(
    database: Database, grader: Grader, id: str, work: Work | None = None
) -> Grading | None:
    """The grading, if this call recorded one. Raises SandboxError if it is to be tried again."""
    for each in [work] if work else pending(database, [id]):
        (grading,) = record(database, [graded(database, grader, each)])
        # If not, a regrade may have moved the attempt to another version meanwhile.
        return grading or grade_submission(database, grader, id)
    return None


def pending(database: Database, ids: Collection[str]) -> list[Work]:
    """Those of them that still are, oldest first."""
    query = select(Submission, Attempt).join(Attempt).options(with_source())
    query = query.where(Submission.id.in_(ids), Submission.pending).order_by(Submission.received_at)
    with database.reading() as session:
        return [(submission, attempt) for submission, attempt in session.execute(query).unique()]


def graded(database: Database, grader: Grader, work: Work) -> Graded:
    (submission, attempt), started = work, time.perf_counter()
    grade = _grade(database, grader, submission, attempt)
    return Graded(attempt, submission, grade, time.perf_counter() - started)


def graded_together(grader: Grader, bundle: Sequence[Work]) -> list[Graded]:
    """All of them or none. Whatever goes wrong is met again when each is `graded` alone."""
    started = time.perf_counter()
    with suppress(Exception):
        grades = grader.verdicts([_to_mark(*work) for work in bundle])
        seconds = (time.perf_counter() - started) / len(bundle)
        return [Graded(a, s, grade, seconds) for (s, a), grade in zip(bundle, grades, strict=True)]
    return []


def record(database: Database, batch: Sequence[Graded]) -> list[Grading | None]:
    with database.writing(*(each.attempt.account_id for each in batch)) as session:
        gradings = ledger.add_grades(session, [each[:3] for each in batch])
    for each, grading in zip(batch, gradings, strict=True):
        if grading:
            metrics.graded(grading.verdict, each.seconds)
    return gradings


def _grade(database: Database, grader: Grader, submission: Submission, attempt: Attempt) -> Grade:
    try:
        return grader.verdict(*_to_mark(submission, attempt))
    except ProblemError as error:
        return fault_for(error)
    except SandboxError as error:
        grader.start()  # raises if nothing can be graded, which is not this submission's doing
        if claims.put_back(database, attempt.account_id, submission.id):
            raise
        return fault_for(error)


def _to_mark(submission: Submission, attempt: Attempt) -> ToMark:
    source = attempt.version.source
    return source, attempt.variant, submission.answers, submission.seed, attempt.is_timed
