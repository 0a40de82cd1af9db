"""When an assignment closes for one student, and how long they have."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.base.times import days_later
from gradrill.courses.models import Member
from gradrill.work.models.assignments import Assignment, Extension


@dataclass(frozen=True)
class Terms:
    closes_at: datetime
    ends_at: datetime  # which is later if late work is taken
    time_limit_seconds: int | None

    def end_of_sitting(self, started_at: datetime) -> datetime:
        return min(started_at + timedelta(seconds=self.time_limit_seconds or 0), self.closes_at)


def terms_for(session: Session, assignment: Assignment, member: Member) -> Terms:
    extension = session.get(Extension, (assignment.id, member.id))
    return _terms(assignment, member.extra_time, extension)


def terms_for_each(
    session: Session, assignment: Assignment, members: Iterable[Member]
) -> dict[Member, Terms]:
    granted = session.scalars(select(Extension).filter_by(assignment_id=assignment.id))
    extensions = {extension.member_id: extension for extension in granted}
    return {m: _terms(assignment, m.extra_time, extensions.get(m.id)) for m in members}


def _terms(assignment: Assignment, extra_time: float, extension: Extension | None) -> Terms:
    closes, ends = assignment.closes_at, assignment.late_until or assignment.closes_at
    if extension and extension.days:
        zone = assignment.course.zone
        closes, ends = (days_later(moment, extension.days, zone) for moment in (closes, ends))
    elif extension and extension.until:
        closes = max(closes, extension.until)
    if seconds := assignment.time_limit_seconds:
        extra = math.ceil(round(seconds * (extra_time - 1), 6))
        closes, seconds = closes + timedelta(seconds=extra), seconds + extra
    return Terms(closes, max(closes, ends), seconds)
