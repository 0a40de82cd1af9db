"""Grades a stored submission. It is safe to do twice at once, and to be killed at any point."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from gradrill.base import metrics
from gradrill.base.database import Database, now
from gradrill.catalogue.models import Version
from gradrill.work.grading import claims as queue
from gradrill.work.models.attempts import Answers, Attempt, Grading, Submission
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader, fault_for
from gradrill_graders.reports import Grade, Variant
from gradrill_graders.sandbox import SandboxError
from gradrill_graders.verdicts import MARKED


@dataclass(frozen=True)
class Ticket:
    """All that it takes to grade one submission, and to record its grade."""

    id: str
    answers: Answers
    digest: str
    seed: int
    was_graded: bool
    attempt_id: str
    account_id: str
    variant: Variant
    exam_id: str | None
    regrade_reason: str | None
    version_id: int
    source: str

    @classmethod
    def for_new(cls, submission: Submission, attempt: Attempt) -> "Ticket":
        s, a = submission, attempt
        return cls(
            *(s.id, s.answers, s.digest, s.seed, False),
            *(a.id, a.account_id, a.variant, a.exam_id, a.regrade_reason),
            *(a.version_id, a.version.source),
        )


# Built once, since building a statement takes longer than running it.
_IS_IT = (Submission.id == bindparam("submission")) & Submission.pending
_TICKET = (
    select(
        *(Submission.id, Submission.answers, Submission.digest, Submission.seed),
        Submission.gradings.any(),
        *(Attempt.id, Attempt.account_id, Attempt.variant, Attempt.exam_id, Attempt.regrade_reason),
        *(Version.id, Version.source),
    )
    .join_from(Submission, Attempt)
    .join(Version)
    .where(_IS_IT)
)
_VERSION = select(Attempt.version_id).where(Attempt.id == bindparam("attempt")).scalar_subquery()
_SETTLE = update(Submission).where(_IS_IT, bindparam("version") == _VERSION).values(pending=False)
_UNNOTE = (
    update(Attempt).where(Attempt.id == bindparam("attempt"), Attempt.noted).values(noted=False)
)
_RECORD = insert(Grading)
# Answers keep the grade that they have had, even if their code behaves at random.
_EARLIER_MARK = (
    select(Grading.grade)
    .join(Submission)
    .where(Submission.attempt_id == bindparam("attempt"), Submission.digest == bindparam("digest"))
    .where(Grading.verdict != "unreadable", Grading.verdict != "fault")
    .where(Grading.version_id == bindparam("version"))
    .order_by(Grading.id.desc())
    .limit(1)
)


def grade_submission(
    database: Database, grader: Grader, id: str, ticket: Ticket | None = None
) -> Grading | None:
    """The grading, if this call recorded one. Raises SandboxError if it is to be tried again."""
    while ticket := ticket or _ticket(database, id):
        started = time.perf_counter()
        grade = _grade(database, grader, ticket)
        with database.writing(ticket.account_id) as session:
            grading = _record(session.connection(), ticket, grade)
        if grading:
            metrics.graded(grading.verdict, time.perf_counter() - started)
            return grading
        ticket = None  # a regrade may have moved the attempt to another version meanwhile
    return None


def _ticket(database: Database, id: str) -> Ticket | None:
    with database.reading() as session:
        row: Sequence[Any] | None = (
            session.connection().execute(_TICKET, {"submission": id}).first()
        )
    return Ticket(*row) if row else None


def _grade(database: Database, grader: Grader, ticket: Ticket) -> Grade:
    final = bool(ticket.exam_id)
    try:
        return grader.mark(ticket.source, ticket.variant, ticket.answers, ticket.seed, final)
    except ProblemError as error:
        return fault_for(error)
    except SandboxError as error:
        grader.start()  # raises if nothing can be graded, which is not this submission's doing
        if queue.put_back(database, ticket.account_id, ticket.id):
            raise
        return fault_for(error)


def _record(connection: Connection, ticket: Ticket, grade: Grade) -> Grading | None:
    which = {"attempt": ticket.attempt_id, "version": ticket.version_id}
    if not connection.execute(_SETTLE, which | {"submission": ticket.id}).rowcount:
        return None
    connection.execute(_UNNOTE, {"attempt": ticket.attempt_id})
    grade = connection.scalar(_EARLIER_MARK, which | {"digest": ticket.digest}) or grade
    if ticket.was_graded and grade.verdict not in MARKED:
        return None
    row = {
        "submission_id": ticket.id,
        "verdict": grade.verdict,
        "score": grade.score,
        "grade": grade,
        "graded_at": now(),
        "version_id": ticket.version_id,
        "reason": ticket.regrade_reason if ticket.was_graded else None,
    }
    connection.execute(_RECORD, row)
    return Grading(**row)
