"""When an assignment opens and closes for one student, and how long they have."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.base.times import days_later
from gradrill.courses.models import Member, SectionMember
from gradrill.work.models.assignments import AddedTime, Assignment, Extension, SectionDates


@dataclass(frozen=True)
class Terms:
    opens_at: datetime
    closes_at: datetime
    ends_at: datetime  # which is later if late work is taken
    time_limit_seconds: int | None

    def end_of_sitting(self, started_at: datetime) -> datetime:
        return min(started_at + timedelta(seconds=self.time_limit_seconds or 0), self.closes_at)


def terms_for(session: Session, assignment: Assignment, member: Member) -> Terms:
    extension = session.get(Extension, (assignment.id, member.id))
    is_exam = assignment.kind == "exam"
    added = session.get(AddedTime, (assignment.id, member.id)) if is_exam else None
    own = section_dates_for(assignment, member)
    return _terms(assignment, own, member.extra_time, extension, added.seconds if added else 0)


def terms_for_each(
    session: Session, assignment: Assignment, members: Iterable[Member]
) -> dict[Member, Terms]:
    return terms_in(session, [assignment], list(members))[assignment]


def terms_in(
    session: Session, assignments: Sequence[Assignment], members: Sequence[Member]
) -> dict[Assignment, dict[Member, Terms]]:
    """In three queries, which read only these members' rows."""
    ids = [member.id for member in members]
    granted = select(Extension).where(
        Extension.assignment_id.in_([a.id for a in assignments]), Extension.member_id.in_(ids)
    )
    extensions = {(e.assignment_id, e.member_id): e for e in session.scalars(granted)}
    added = {}
    if exams := [a.id for a in assignments if a.kind == "exam"]:
        given = select(AddedTime.assignment_id, AddedTime.member_id, AddedTime.seconds)
        given = given.where(AddedTime.assignment_id.in_(exams), AddedTime.member_id.in_(ids))
        added = {(exam, id): seconds for exam, id, seconds in session.execute(given)}
    sections = defaultdict(set)
    if any(assignment.section_dates for assignment in assignments):
        rows = select(SectionMember.member_id, SectionMember.section_id)
        for id, section_id in session.execute(rows.where(SectionMember.member_id.in_(ids))):
            sections[id].add(section_id)

    def each(assignment: Assignment) -> dict[Member, Terms]:
        dated, found = _by_section(assignment), {}
        for member, id in zip(members, ids, strict=True):
            own, key = _latest(dated, sections[id]), (assignment.id, id)
            more = member.extra_time, extensions.get(key), added.get(key, 0)
            found[member] = _terms(assignment, own, *more)
        return found

    return {assignment: each(assignment) for assignment in assignments}


def section_dates_for(assignment: Assignment, member: Member) -> SectionDates | None:
    dated = _by_section(assignment)
    return _latest(dated, member.section_ids) if dated else None


def _by_section(assignment: Assignment) -> dict[str, SectionDates]:
    return {own.section_id: own for own in assignment.section_dates}


def _latest(dated: dict[str, SectionDates], section_ids: Collection[str]) -> SectionDates | None:
    """Someone in two sections that have dates gets those of the one that closes later."""
    theirs = (dated[id] for id in section_ids if id in dated)
    return max(theirs, key=lambda own: (own.closes_at, own.section_id), default=None)


def _terms(
    assignment: Assignment,
    own: SectionDates | None,
    extra_time: float,
    extension: Extension | None,
    added_seconds: int,
) -> Terms:
    dates = assignment.dates_of(own)
    closes, ends = dates.closes_at, dates.ends_at
    if extension and extension.days:
        zone = assignment.course.zone
        closes, ends = (days_later(moment, extension.days, zone) for moment in (closes, ends))
    elif extension and extension.until:
        closes = max(closes, extension.until)
    if seconds := assignment.time_limit_seconds:
        extra = math.ceil(round(seconds * (extra_time - 1), 6)) + added_seconds
        closes, seconds = closes + timedelta(seconds=extra), seconds + extra
    return Terms(dates.opens_at, closes, max(closes, ends), seconds)
