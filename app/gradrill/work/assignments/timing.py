"""Carries a change in anyone's time through to sittings, lateness and the release of marks."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from sqlalchemy import Select, delete, select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Invalid
from gradrill.base.times import in_utc
from gradrill.courses.members import members
from gradrill.courses.models import Member
from gradrill.work.assignments.schemas import ExtensionIn, ReopeningIn
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import Assignment, Extension
from gradrill.work.models.exams import Exam
from gradrill.work.rules.disclosure import is_released
from gradrill.work.rules.places import of_course, student_for
from gradrill.work.rules.terms import Terms, terms_for_each


@contextmanager
def retiming(
    session: Session, assignments: Sequence[Assignment], account_ids: Collection[str] | None = None
) -> Iterator[None]:
    """Wrap the change in this, naming the accounts whose terms it affects unless that is all."""
    for assignment in assignments:
        if is_released(assignment, assignment.show_marks):  # the change may withhold them again
            ended = update(Exam).filter_by(assignment_id=assignment.id, closed=True, released=False)
            session.execute(ended.values(released=True))
    yield
    for assignment in assignments:
        students = session.scalars(members(assignment.course_id, "student")).all()
        terms = terms_for_each(session, assignment, students)
        affected = {
            member.account_id: own
            for member, own in terms.items()
            if member.account_id and (account_ids is None or member.account_id in account_ids)
        }
        sittings = select(Exam).filter_by(assignment_id=assignment.id, closed=False)
        running = session.scalars(sittings.where(Exam.ends_at > now())).all()
        for exam in (exam for exam in running if exam.account_id in affected):
            _move_end(exam, affected[exam.account_id])
        assignment.over_at = max(
            [
                assignment.late_until or assignment.closes_at,
                *(own.ends_at for member, own in terms.items() if not member.removed),
                *(exam.ends_at for exam in running),
            ]
        )
        ledger.mark_changed(session, assignment, affected.keys())


def retiming_course(
    session: Session, course_id: str, account_ids: Collection[str] | None = None
) -> AbstractContextManager[None]:
    return retiming(session, session.scalars(of_course(course_id)).all(), account_ids)


def _move_end(exam: Exam, terms: Terms) -> None:
    exam.time_limit_seconds = terms.time_limit_seconds or exam.time_limit_seconds
    end = terms.end_of_sitting(exam.started_at)
    exam.ends_at = max(end, exam.ends_at) if exam.reopened else end
    if exam.ends_at <= now():  # which is more often a slip, such as AM for PM, than meant
        raise Conflict(
            "That would end a sitting that is under way, with no warning. "
            "To stop the exam, have it close a minute or two from now."
        )


def extend(
    database: Database, account: Account, id: str, member_id: str, given: ExtensionIn | None
) -> None:
    """With None, withdraws the extension."""
    with database.writing() as session:
        assignment, member = student_for(session, account, id, member_id, "set work")
        until = in_utc(given.until, assignment.course.zone) if given and given.until else None
        if until and until <= assignment.closes_at:
            raise Invalid("An extension must end after the closing time.")
        ended = select(Exam.id).filter_by(assignment_id=id, account_id=member.account_id)
        if given and session.scalar(ended.where(Exam.ends_at <= now())):
            raise Conflict("Their sitting has ended, so an extension would do nothing. Reopen it.")
        whose = {"assignment_id": id, "member_id": member.id}
        with retiming(session, [assignment], [member.account_id or ""]):
            session.execute(delete(Extension).filter_by(**whose))
            if given:
                session.add(Extension(**whose, days=given.days, until=until))


def reopen(
    database: Database, account: Account, id: str, member_id: str, given: ReopeningIn
) -> None:
    """Gives a student whose sitting has ended more time, on the same paper, from now."""
    with database.writing() as session:
        assignment, member = student_for(session, account, id, member_id, "set work")
        own = select(Exam).filter_by(assignment_id=id, account_id=member.account_id)
        if not (exam := session.scalar(own)) or exam.seconds_left:
            raise Conflict("Only a sitting that has ended can be reopened.")
        was_seen = exam.released or is_released(assignment, assignment.show_marks)
        if was_seen and not given.even_if_seen:
            raise Conflict(
                "Its marks have been released, so they may have seen their feedback or the "
                "solutions. Confirm that you want it reopened even so."
            )
        with retiming(session, [assignment], []):
            exam.ends_at = now() + timedelta(minutes=given.minutes)
            exam.closed, exam.reopened = False, True
        ledger.mark_changed(session, assignment, [exam.account_id])


def extensions_in(assignment: Assignment) -> Select[Member, Extension]:
    query = select(Member, Extension).join(Extension).filter_by(assignment_id=assignment.id)
    return query.order_by(Member.name)
