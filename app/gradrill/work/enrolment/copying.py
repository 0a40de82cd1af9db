"""Copies a course to another term: its work and sections, and none of its people or their marks."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.errors import Invalid
from gradrill.base.times import days_later
from gradrill.catalogue.keepers import CourseProblem
from gradrill.courses import members
from gradrill.courses.models import Course, PracticeProblem
from gradrill.courses.schemas import MAX_DAYS_LATER, CopyIn
from gradrill.courses.sections import Sections
from gradrill.work.assignments.access import new_code
from gradrill.work.assignments.schemas import RULES
from gradrill.work.models.assignments import Assignment, Dates, SectionDates, SetProblem
from gradrill.work.rules.places import of_course
from gradrill.work.rules.visibility import versions_in

_LAST_YEAR = 2199  # as `Moment` has it


def copy_course(app: Context, account: Account, id: str, given: CopyIn) -> str:
    """The id of the copy, which is this account's own."""
    members.admit_founder(app, account)
    with app.database.writing() as session:
        old = members.place_in(
            session, account, id, "change the course", even_if_archived=True
        ).course
        assignments = session.scalars(of_course(id)).all()
        days = given.days or 0
        if given.starts_on and (start := first_day(assignments)):
            days = (given.starts_on - start).days
            if not 0 <= days <= MAX_DAYS_LATER:
                raise Invalid(f"Give a day in the ten years from {start.day} {start:%B %Y}.")
        new = members.found(session, account, given.title, old.time_zone)
        added = Sections(session, new.id)
        sections = {s.id: added.add(s.name).id for s in Sections(session, id).in_order()}
        for table in (CourseProblem, PracticeProblem):
            slugs = session.scalars(select(table.slug).filter_by(course_id=id)).all()
            session.add_all(table(course_id=new.id, slug=slug) for slug in slugs)
        session.flush()
        session.add_all([_copy(session, a, new, days, sections) for a in assignments])
        return new.id


def first_day(assignments: Sequence[Assignment]) -> date | None:
    days = (a.first_opens_at.astimezone(a.course.zone).date() for a in assignments)
    return min(days, default=None)


def _copy(
    session: Session, old: Assignment, course: Course, days: int, sections: dict[str, str]
) -> Assignment:
    """`sections` has the id of each section's copy."""
    allowed, dates = versions_in(session, old), _moved(old.dates_of(None), days, course.zone)
    rules = {name: getattr(old, name) for name in RULES} | vars(dates)
    if old.kind == "exam" and old.show_solutions == "immediately":
        rules["show_solutions"] = "after_close"  # it may have been released by hand, once sat
    rules["access_code"] = old.access_code and new_code()  # since last term's students know it
    new = Assignment(course=course, **rules)
    new.problems = [
        SetProblem(place=p.place, slug=p.slug, marks=p.marks, version_id=allowed[p.slug].id)
        for p in old.problems
    ]
    for own in old.section_dates:
        moved = _moved(old.dates_of(own), days, course.zone)
        new.section_dates.append(
            SectionDates(
                section_id=sections[own.section_id],
                opens_at=own.opens_at and moved.opens_at,
                closes_at=moved.closes_at,
                late_until=own.late_until and moved.late_until,
            )
        )
    new.over_at = max(dates.ends_at for dates in new.all_dates)
    if new.over_at.astimezone(course.zone).year > _LAST_YEAR:
        raise Invalid(f"“{old.title}” would close after the year {_LAST_YEAR}. Change it first.")
    return new


def _moved(dates: Dates, days: int, zone: ZoneInfo) -> Dates:
    """Each keeps its time of day, unless the clocks change in an exam's few hours."""

    def after(start: datetime, old_start: datetime, old_end: datetime) -> datetime:
        length = old_end - old_start
        return start + length if length <= timedelta(hours=6) else days_later(old_end, days, zone)

    opens_at = days_later(dates.opens_at, days, zone)
    closes_at = after(opens_at, dates.opens_at, dates.closes_at)
    late_until = dates.late_until and after(closes_at, dates.closes_at, dates.late_until)
    return Dates(opens_at, closes_at, late_until)
