"""All that one student did in one assignment, for their instructors."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.courses.models import Member
from gradrill.reports.summaries import catch_up
from gradrill.work.assignments import setting as assignments
from gradrill.work.assignments.starting import attempts_in
from gradrill.work.marks.scripts import Script, script
from gradrill.work.models.assignments import Assignment, Extension
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marks import Result
from gradrill.work.rules.terms import Terms, terms_for

_AFTER_A_FAULT = "A fault of ours had left it unmarked."


@dataclass(frozen=True)
class Folder:
    assignment: Assignment
    member: Member
    terms: Terms
    extension: Extension | None
    marks: Script
    work: dict[Attempt, list[Submission]]  # oldest first


def bring_up_to_date(database: Database, account: Account, id: str) -> None:
    with database.reading() as session:
        course_id = assignments.taught(session, account, id).course_id
    catch_up(database, course_id=course_id)


def folder(session: Session, account: Account, id: str, member_id: str) -> Folder:
    assignment = assignments.taught(session, account, id)
    member = assignments.student_in(session, assignment, member_id)
    attempts = session.scalars(attempts_in(assignment, member.account_id)).all()
    given = select(Submission).where(Submission.attempt_id.in_([a.id for a in attempts]))
    submissions = defaultdict(list)
    for submission in session.scalars(given.order_by(Submission.received_at)).unique():
        submissions[submission.attempt_id].append(submission)
    return Folder(
        assignment,
        member,
        terms_for(session, assignment, member),
        session.get(Extension, (assignment.id, member.id)),
        script(session, assignment, member),
        {attempt: submissions[attempt.id] for attempt in attempts},
    )


def mark_faults_again(database: Database, account: Account, id: str) -> int:
    """Says how many answers go back into the queue. In homework, that uses no try."""
    bring_up_to_date(database, account, id)
    with database.writing() as session:
        faulty = select(Result.attempt_id).filter_by(assignment_id=id, unsettled="fault")
        given = session.scalars(select(Submission).where(Submission.attempt_id.in_(faulty)))
        unmarked = [s for s in given.unique() if s.grade and s.grade.verdict == "fault"]
        for submission in unmarked:
            submission.queue_again()
        again = update(Attempt).where(Attempt.id.in_(faulty))
        session.execute(again.values(noted=False, regrade_reason=_AFTER_A_FAULT))
    return len(unmarked)
