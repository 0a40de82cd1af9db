"""Setting marked work, and changing it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from limits import parse
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Invalid
from gradrill.base.fields import validated
from gradrill.base.times import in_utc, with_zone
from gradrill.catalogue.models import Version
from gradrill.catalogue.publishing import is_about_to_be_public
from gradrill.catalogue.versions import find
from gradrill.courses import members
from gradrill.courses.sections import Sections
from gradrill.courses.views import View
from gradrill.work.assignments.schemas import RULES, TIMES, AssignmentIn, Pool, SectionDatesIn
from gradrill.work.assignments.timing import retiming
from gradrill.work.attempts.dealing import draw
from gradrill.work.models.assignments import (
    AddedTime,
    Assignment,
    Dates,
    Extension,
    SectionDates,
    SetProblem,
)
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.models.marks import Override
from gradrill.work.models.regrades import Regrade
from gradrill.work.rules.places import assignment_for, of_course
from gradrill.work.rules.visibility import settable, version_in
from gradrill_graders.reports import Variant

MAX_ASSIGNMENTS = 200
_AS_USUAL = {"show_marks": None, "show_solutions": "after_close", "access_code": None}


def count_started(session: Session, assignment: Assignment, view: View) -> int:
    query = select(func.count(Attempt.id)).filter_by(assignment_id=assignment.id, place=1)
    return session.scalar(query.where(view.has(Attempt.account_id))) or 0


def is_fixed(session: Session, assignment: Assignment) -> bool:
    """Whether any work or mark rests on its questions, even a removed student's."""
    resting = (
        select(table.id).filter_by(assignment_id=assignment.id) for table in (Override, Attempt)
    )
    return any(session.scalar(query.limit(1)) for query in resting)


def set_assignment(
    database: Database, account: Account, course_id: str, given: AssignmentIn
) -> str:
    """Its id."""
    with database.writing() as session:
        course = members.course_for(session, account, course_id, "set work")
        if len(session.scalars(of_course(course.id)).all()) >= MAX_ASSIGNMENTS:
            raise Conflict(f"A course can have {MAX_ASSIGNMENTS} assignments.")
        assignment = Assignment(course=course, course_id=course.id)
        _apply(session, account, assignment, given)
        assignment.over_at = assignment.closes_at
        session.add(assignment)
        session.flush()
        with retiming(session, [assignment]):  # some students may have extra time already
            return assignment.id


def change_assignment(
    database: Database, account: Account, id: str, changes: Mapping[str, object]
) -> None:
    """`changes` has any of the fields that it was set with."""
    with database.writing() as session:
        assignment = assignment_for(session, account, id, "set work")
        old = AssignmentIn.of(assignment)
        # Homework that becomes an exam must not go on showing marks as homework does.
        afresh = {} if changes.get("kind", old.kind) == old.kind else _AS_USUAL
        given = validated(AssignmentIn, {**dict(old), **afresh, **changes})
        if is_fixed(session, assignment) and _paper(old) != _paper(given):
            raise Conflict(
                "Students have started, so its kind and its problems are fixed. To drop a "
                "question, make it worth 0 marks; to correct one, publish the fix and regrade."
            )
        with retiming(session, [assignment]):
            _apply(session, account, assignment, given)
            for place, marks in assignment.marks.items():
                asked = update(Attempt).filter_by(assignment_id=assignment.id, place=place)
                session.execute(asked.where(Attempt.marks != marks).values(marks=marks))
            sittings = update(Exam).filter_by(assignment_id=assignment.id)
            session.execute(sittings.values(title=assignment.title))


def _paper(given: AssignmentIn) -> object:
    return given.kind, [set(pool.problems) for pool in given.pools]


def _apply(session: Session, account: Account, assignment: Assignment, given: AssignmentIn) -> None:
    """What is left out takes its default, except that the opening time and marks stay."""
    zone = assignment.course.zone
    rules = {name: getattr(given, name) for name in RULES}
    rules["opens_at"] = (
        given.opens_at or assignment.opens_at or now().replace(second=0, microsecond=0)
    )
    rules["show_marks"] = given.show_marks or (
        "after_close" if given.kind == "exam" else "immediately"
    )
    rules |= {name: in_utc(v, zone) for name, v in rules.items() if isinstance(v, datetime)}
    _check_order(Dates(*(rules[name] for name in TIMES)), zone)
    # An LMS matches a column of marks by its title.
    others = session.scalars(of_course(assignment.course_id).where(Assignment.id != assignment.id))
    if given.title.casefold() in (other.title.casefold() for other in others):
        raise Conflict("This course already has an assignment with that title.")
    problems = _set_problems(session, account, assignment, given.pools)
    section_dates = _section_dates(session, assignment, given.section_dates, rules["opens_at"])
    for name, value in rules.items():
        setattr(assignment, name, value)
    assignment.problems, assignment.section_dates = problems, section_dates


def _check_order(dates: Dates, zone: ZoneInfo, whose: str = "") -> None:
    if dates.closes_at <= dates.opens_at:
        opens = with_zone(dates.opens_at, zone)
        raise Invalid(f"It must close{whose} after it opens, on {opens}.")
    if dates.late_until and dates.late_until <= dates.closes_at:
        raise Invalid(f"The end of late work{whose} must come after the closing time.")


def _section_dates(
    session: Session, assignment: Assignment, given: Sequence[SectionDatesIn], opens_at: datetime
) -> list[SectionDates]:
    sections, zone = Sections(session, assignment.course_id), assignment.course.zone
    kept, found = {own.section_id: own for own in assignment.section_dates}, {}
    for times in given:
        if (section := sections.find(times.section)).id in found:
            raise Invalid(f"“{section.name}” is given dates twice.")
        own = found[section.id] = kept.get(section.id) or SectionDates(section_id=section.id)
        for name in TIMES:
            setattr(own, name, (moment := getattr(times, name)) and in_utc(moment, zone))
        dates = Dates(own.opens_at or opens_at, own.closes_at, own.late_until)
        _check_order(dates, zone, f" for “{section.name}”")
    return list(found.values())


def _set_problems(
    session: Session, account: Account, assignment: Assignment, pools: Sequence[Pool]
) -> list[SetProblem]:
    before = assignment.problems  # which may be colleagues'
    versions = {old.slug: session.get_one(Version, old.version_id) for old in before}
    for slug in {slug for pool in pools for slug in pool.problems} - versions.keys():
        versions[slug] = find(session, settable(account, assignment.course_id), slug)
        if is_about_to_be_public(session, versions[slug].problem):
            raise Conflict(
                f"{slug} will be published for everyone, with its solution, once its check has "
                "passed. To keep it private, first publish it for your courses only."
            )
    old_marks = {old.slug: old.marks for old in before}
    kept, problems = {(old.place, old.slug): old for old in before}, []
    for place, pool in enumerate(pools, 1):
        slugs = sorted(set(pool.problems))
        minutes = max(versions[slug].info.minutes for slug in slugs)
        same = kept.get((place, slugs[0]))
        usual = same.marks if same else old_marks.get(slugs[0], minutes)
        marks = usual if pool.marks is None else pool.marks
        for slug in slugs:
            problem = kept.get((place, slug)) or SetProblem(place=place, slug=slug)
            problem.marks, problem.version_id = marks, versions[slug].id
            problems.append(problem)
    return problems


def withdraw(database: Database, account: Account, id: str) -> Assignment:
    with database.writing() as session:
        assignment = assignment_for(session, account, id, "set work")
        if is_fixed(session, assignment):
            raise Conflict("Students have work or marks in it, so it cannot be deleted.")
        for table in (Extension, AddedTime, Regrade):
            session.execute(delete(table).filter_by(assignment_id=assignment.id))
        session.delete(assignment)
        return assignment


def preview(
    app: Context, account: Account, id: str, slug: str
) -> tuple[Assignment, Version, Variant]:
    """For any of the course's instructors, whoever wrote the problem."""
    app.throttle.count(parse("30 per minute"), "previews of marked work", account.id)
    with app.database.reading() as session:
        assignment = assignment_for(session, account, id, "set work")
        version = version_in(session, assignment, slug)
    return assignment, version, draw(app.preview_grader, version)
