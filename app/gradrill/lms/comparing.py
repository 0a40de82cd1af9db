"""Compares the gradebook with what a platform has been sent.

Nothing is queued when a mark changes. Whatever differs is owed, so it makes no odds how it came to
differ: by a grade, an override, a regrade, a release or the clock.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.courses.models import Member
from gradrill.lms.models import Column, Delivery, Seat
from gradrill.lms.schemas import State
from gradrill.work.marks import standing
from gradrill.work.marks.standing import Mark
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.rules.disclosure import is_released
from gradrill.work.rules.terms import terms_for_each


@dataclass(frozen=True)
class Entry:
    """One student's mark, and how it stands with the platform."""

    member: Member
    mark: Mark
    state: State
    seat: Seat | None
    delivery: Delivery | None
    is_same: bool  # as the mark in that delivery


def entries(
    session: Session, assignment: Assignment, column: Column | None, students: Sequence[Member]
) -> list[Entry]:
    """For those who have a mark in either place."""
    if not (out_of := assignment.out_of):  # which no platform could scale
        return []
    seated = select(Seat).join(Member).filter_by(course_id=assignment.course_id)
    seats = {seat.member_id: seat for seat in session.scalars(seated)}
    sent = select(Delivery).filter_by(column_id=column.id if column else "")
    deliveries = {delivery.seat_id: delivery for delivery in session.scalars(sent)}
    is_out, found = is_released(assignment, assignment.show_marks), []
    for member, mark in _marks(session, assignment, students).items():
        seat = seats.get(member.id)
        delivery = deliveries.get(seat.id) if seat else None
        is_same = bool(delivery and (delivery.points, delivery.out_of) == (mark.points, out_of))
        is_blank = not delivery or (delivery.points is None and delivery.state == "arrived")
        state: State
        if mark == Mark() and is_blank:
            continue
        if mark.unsettled:
            state = "unsettled"
        elif delivery and is_same and delivery.state == "arrived":
            state = "arrived"
        elif not is_out:
            state = "withheld"
        elif not column or not seat:
            state = "unseated" if column else "unlinked"
        elif column.stopped or (delivery and is_same and delivery.state == "refused"):
            state = "refused"
        else:
            state = "waiting"
        found.append(Entry(member, mark, state, seat, delivery, is_same))
    return found


def last_submitted(assignment: Assignment) -> Select[str, datetime]:
    """By account."""
    query = select(Attempt.account_id, func.max(Submission.received_at)).join(Submission)
    return query.where(Attempt.assignment_id == assignment.id).group_by(Attempt.account_id)


def _marks(
    session: Session, assignment: Assignment, students: Sequence[Member]
) -> dict[Member, Mark]:
    """Homework is worth 0 once it is opened, but that is no mark until they try or it ends."""
    marks = dict(zip(students, standing.column(session, assignment, students), strict=True))
    zeros = [member for member, mark in marks.items() if mark == Mark(0)]
    if zeros and assignment.kind == "homework" and now() < assignment.over_at:
        theirs = Attempt.account_id.in_([member.account_id for member in zeros])
        tried = set(session.scalars(last_submitted(assignment).where(theirs)))
        for member, terms in terms_for_each(session, assignment, zeros).items():
            if member.account_id not in tried and now() < terms.ends_at:
                marks[member] = Mark()
    return marks
