"""Carries a change in anyone's time through to sittings, lateness and the release of marks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.assignments.disclosure import is_released
from gradrill.assignments.models import Assignment
from gradrill.assignments.terms import Terms, terms_for_each
from gradrill.attempts.models import Attempt
from gradrill.courses.models import Member
from gradrill.courses.service import members
from gradrill.database import now
from gradrill.exams.models import Exam
from gradrill.gradebook.results import rescore


@contextmanager
def retiming(
    session: Session, assignments: Sequence[Assignment], account_ids: Sequence[str] | None = None
) -> Iterator[None]:
    """Wrap the change in this, naming the accounts that it affects unless that is all."""
    open_ended = {a: _not_handed_in(session, a, account_ids) for a in assignments}
    yield
    for assignment, exams in open_ended.items():
        terms = terms_for_each(session, assignment, _students(session, assignment, None))
        ends = (own.ends_at for own in terms.values())
        assignment.over_at = max([assignment.late_until or assignment.closes_at, *ends])
        affected = {
            member.account_id: own
            for member, own in terms.items()
            if member.account_id and (account_ids is None or member.account_id in account_ids)
        }
        for exam in exams:
            _move_end(session, exam, affected[exam.account_id])
        rescore(session, assignment, affected)


def _students(
    session: Session, assignment: Assignment, account_ids: Sequence[str] | None
) -> Sequence[Member]:
    query = members(assignment.course_id, "student")
    if account_ids is not None:
        query = query.where(Member.account_id.in_(account_ids))
    return session.scalars(query).all()


def _not_handed_in(
    session: Session, assignment: Assignment, account_ids: Sequence[str] | None
) -> list[Exam]:
    """Running sittings, and those that the clock cut off, if their marks cannot have been seen."""
    terms = terms_for_each(session, assignment, _students(session, assignment, account_ids))
    by_account = {member.account_id: own for member, own in terms.items()}
    unseen = not is_released(assignment, assignment.show_marks)
    return [
        exam
        for exam in session.scalars(select(Exam).filter_by(assignment_id=assignment.id))
        if (own := by_account.get(exam.account_id))
        and (not exam.closed or (unseen and exam.ends_at == own.end_of_sitting(exam.started_at)))
    ]


def _move_end(session: Session, exam: Exam, terms: Terms) -> None:
    """What has been saved stays saved, so an end is never moved into the past."""
    exam.time_limit_seconds = terms.time_limit_seconds or exam.time_limit_seconds
    if (end := terms.end_of_sitting(exam.started_at)) <= now():
        exam.ends_at = min(exam.ends_at, now())
        return
    if exam.closed:
        session.execute(update(Attempt).filter_by(exam_id=exam.id).values(noted=False))
    exam.ends_at, exam.closed = end, False
