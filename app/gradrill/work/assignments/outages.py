"""What an outage does to work for credit, and what it cost each student."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.courses.members import by_name, members
from gradrill.courses.models import Member
from gradrill.work.assignments.timing import note_releases
from gradrill.work.marks.standing import column
from gradrill.work.models.assignments import Assignment, opened_by
from gradrill.work.models.exams import NOT_ENDED, Exam
from gradrill.work.models.outages import Outage
from gradrill.work.rules.terms import Terms, terms_for_each

Situation = Literal[
    "interrupted", "shut_out", "sitting", "ended", "not_started", "deadline", "near_deadline"
]

_RECOVERY = timedelta(seconds=5)  # that a browser needs to get through again
_SLIGHT = timedelta(seconds=2)  # a loss that is not worth telling
_SERIOUS = timedelta(minutes=1)  # and one that holds the release back by itself
_LAST_HOUR = timedelta(hours=1)  # before a deadline of homework; an earlier loss can be made up
_NONE = timedelta()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loss:
    member: Member
    terms: Terms
    exam: Exam | None
    situation: Situation
    time: timedelta
    in_late_work: bool = False  # they had all their time until the closing time

    @property
    def is_serious(self) -> bool:
        return self.situation in ("interrupted", "shut_out", "deadline") or self.time >= _SERIOUS


def under_way(since: datetime, until: datetime) -> Select[Assignment]:
    """The work that anyone could start or do at some time between these."""
    was_open = opened_by(until) & (Assignment.over_at > since)
    is_sat = Assignment.id.in_(select(Exam.assignment_id).where(NOT_ENDED))
    return select(Assignment).where(was_open | is_sat)


def undecided(assignment: Assignment) -> Select[Outage]:
    query = select(Outage).filter_by(assignment_id=assignment.id, decision=None)
    return query.order_by(Outage.began_at)


def record(session: Session, began_at: datetime, ended_at: datetime) -> None:
    for assignment in session.scalars(under_way(began_at, ended_at)).all():
        first_deadline = min(dates.closes_at for dates in assignment.all_dates)
        if assignment.kind == "homework" and ended_at < first_deadline - _LAST_HOUR:
            continue
        log.warning("Not serving from %s to %s, during %s", began_at, ended_at, assignment.id)
        note_releases(session, assignment)
        cut_short = (Exam.ends_at > began_at) & (Exam.ends_at <= ended_at + _RECOVERY)
        sittings = update(Exam).filter_by(assignment_id=assignment.id).where(NOT_ENDED, cut_short)
        session.execute(sittings.values(interrupted_at=began_at, handed_over=False))
        outage = session.scalar(
            undecided(assignment).where(Outage.ended_at >= began_at - _RECOVERY)
        )
        outage = outage or Outage(
            assignment_id=assignment.id, began_at=max(began_at, assignment.first_opens_at)
        )
        outage.ended_at = ended_at
        session.add(outage)
        _weigh(session, assignment)


def turn_back(session: Session, was: datetime, at: datetime) -> None:
    """The clock has gone back, which must give nobody time that they had not lost."""
    jumps = session.scalars(select(Outage).filter_by(decision=None).where(Outage.ended_at > at))
    jumped_on = {}
    for outage in jumps.all():  # so these were the clock's doing, and were not as long
        jumped_on[outage.assignment_id] = outage.began_at
        outage.ended_at = max(outage.began_at, at)
    sittings = select(Exam).where(Exam.ends_at > at, Exam.interrupted_at.is_(None))
    for exam in session.scalars(sittings.where(Exam.assignment_id.is_not(None))).all():
        began_at = jumped_on.get(exam.assignment_id or "")
        if exam.has_ended or not began_at or exam.started_at > began_at:
            exam.started_at, exam.ends_at = exam.started_at - (was - at), exam.ends_at - (was - at)
    for id in jumped_on:
        _weigh(session, session.get_one(Assignment, id))


def losses(session: Session, assignment: Assignment, outages: Sequence[Outage]) -> list[Loss]:
    """Of those who could still use the time. Someone who pressed Finish did not want more."""
    if not outages:
        return []
    joined = members(assignment.course_id, "student").where(Member.account_id.is_not(None))
    students = by_name(session.scalars(joined))
    if assignment.kind == "homework":
        return list(_in_homework(session, assignment, outages, students))
    sittings = session.scalars(select(Exam).filter_by(assignment_id=assignment.id))
    exams = {exam.account_id: exam for exam in sittings}
    is_held = any(outage.holds for outage in outages)
    found = []
    for member, terms in terms_for_each(session, assignment, students).items():
        if not (exam := exams.get(member.account_id or "")):
            situation, time = _unstarted(terms, outages)
        elif exam.stopped or (exam.closed and (exam.released or not is_held)):
            continue
        else:
            situation, time = _started(terms, exam, outages)
        if situation == "interrupted" or (time > _SLIGHT and not member.removed):
            found.append(Loss(member, terms, exam, situation, time))
    return found


def _in_homework(
    session: Session, assignment: Assignment, outages: Sequence[Outage], students: Sequence[Member]
) -> Iterator[Loss]:
    """Of those who lack full marks, at the first of their deadlines that lost any time."""
    each = terms_for_each(session, assignment, students)
    for member, mark in zip(students, column(session, assignment, students), strict=True):
        if member.removed or mark.final == assignment.out_of:
            continue
        for deadline in (each[member].closes_at, each[member].ends_at):
            if (time := _within(outages, deadline - _LAST_HOUR, deadline)) > _SLIGHT:
                fell = any(o.began_at < deadline <= o.ended_at + _RECOVERY for o in outages)
                situation: Situation = "deadline" if fell else "near_deadline"
                in_late_work = deadline > each[member].closes_at
                yield Loss(member, each[member], None, situation, time, in_late_work)
                break


def _weigh(session: Session, assignment: Assignment) -> None:
    outages = session.scalars(undecided(assignment)).all()
    lost = losses(session, assignment, outages)
    for outage in outages:
        outage.holds = any(loss.is_serious for loss in lost)
        if not lost:
            session.delete(outage)


def _unstarted(terms: Terms, outages: Sequence[Outage]) -> tuple[Situation, timedelta]:
    """They lost only as much as no longer fitted between the outage and their closing time."""
    left = max(terms.closes_at - outages[-1].ended_at, _NONE)
    short = timedelta(seconds=terms.time_limit_seconds or 0) - left
    time = min(_within(outages, terms.opens_at, terms.closes_at), short)
    return "shut_out" if terms.closes_at <= now() + _RECOVERY else "not_started", time


def _started(terms: Terms, exam: Exam, outages: Sequence[Outage]) -> tuple[Situation, timedelta]:
    short = timedelta(seconds=exam.time_limit_seconds) - (exam.ends_at - exam.started_at)
    time = min(_within(outages, terms.opens_at, exam.started_at), max(short, _NONE))
    until = max(exam.interrupted_at or exam.ends_at, exam.started_at)
    time += _within(outages, exam.started_at, until) + (exam.ends_at - until)
    return "interrupted" if exam.interrupted else "sitting" if exam.seconds_left else "ended", time


def _within(outages: Sequence[Outage], start: datetime, end: datetime) -> timedelta:
    spans = (min(end, outage.ended_at) - max(start, outage.began_at) for outage in outages)
    return sum((max(span, _NONE) for span in spans), _NONE)
