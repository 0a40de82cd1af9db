"""Setting marked work, and changing it."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from datetime import datetime

from sqlalchemy import Select, bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Conflict, Invalid, NotFound
from gradrill.base.times import in_utc, with_zone
from gradrill.catalogue.models import Problem, Version
from gradrill.catalogue.versions import find, published
from gradrill.courses import members as courses
from gradrill.courses.models import Course, Member
from gradrill.work.assignments.schemas import RULES, AssignmentIn, ExtensionIn, Pool, ReopeningIn
from gradrill.work.assignments.timing import reopen, retiming
from gradrill.work.models.assignments import Assignment, Extension, SetProblem
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.models.marks import Override
from gradrill.work.models.regrades import Regrade

MAX_ASSIGNMENTS = 200

_SET_FOR = (
    select(Assignment, Member)
    .join(Member, Member.course_id == Assignment.course_id)
    .where(Assignment.id == bindparam("id"), Member.account_id == bindparam("account"))
    .where(~Member.removed)
)


def of_course(course_id: str) -> Select[Assignment]:
    query = select(Assignment).filter_by(course_id=course_id)
    return query.order_by(Assignment.closes_at, Assignment.title)


def set_for(session: Session, account: Account, id: str) -> tuple[Assignment, Member]:
    """The assignment, and this account's place in its course."""
    if not (row := session.execute(_SET_FOR, {"id": id, "account": account.id}).first()):
        raise NotFound("No course of yours has an assignment with that id.")
    return row[0], row[1]


def taught(session: Session, account: Account, id: str) -> Assignment:
    assignment, _ = set_for(session, account, id)
    courses.taught(session, account, assignment.course_id)
    return assignment


def student_in(session: Session, assignment: Assignment, member_id: str) -> Member:
    member = courses.member_of(session, assignment.course_id, member_id)
    if member.role != "student":
        raise NotFound("That member is not a student.")
    return member


def problem_in(assignment: Assignment, slug: str) -> SetProblem:
    if not (problem := next((p for p in assignment.problems if p.slug == slug), None)):
        raise NotFound("That problem is not in this assignment.")
    return problem


def settable(account: Account) -> Select[Version]:
    """Being allowed to practise a private problem is no leave to set it."""
    offered = (Problem.audience == "everyone") | (Problem.owner_id == account.id)
    return published(account).where(offered)


def count_started(session: Session, assignment: Assignment) -> int:
    query = select(func.count(Attempt.id)).filter_by(assignment_id=assignment.id, place=1)
    return session.scalar(query) or 0


def is_fixed(session: Session, assignment: Assignment) -> bool:
    """Whether any work or mark rests on its questions."""
    overridden = session.scalar(select(Override.id).filter_by(assignment_id=assignment.id))
    return bool(overridden or count_started(session, assignment))


def create(session: Session, account: Account, course: Course, given: AssignmentIn) -> Assignment:
    if len(session.scalars(of_course(course.id)).all()) >= MAX_ASSIGNMENTS:
        raise Conflict(f"A course can have {MAX_ASSIGNMENTS} assignments.")
    assignment = Assignment(course=course, course_id=course.id)
    _apply(session, account, assignment, given)
    assignment.over_at = assignment.closes_at
    session.add(assignment)
    session.flush()
    with retiming(session, [assignment]):  # some students may have extra time already
        return assignment


def change(session: Session, account: Account, assignment: Assignment, given: AssignmentIn) -> None:
    old = AssignmentIn.of(assignment)
    if is_fixed(session, assignment) and _paper(old) != _paper(given):
        raise Conflict(
            "Students have started, so its kind and its problems are fixed. To drop a question, "
            "make it worth 0 marks; to correct one, publish the fix and regrade."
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
    if rules["closes_at"] <= rules["opens_at"]:
        raise Invalid(f"It must close after it opens, on {with_zone(rules['opens_at'], zone)}.")
    if rules["late_until"] and rules["late_until"] <= rules["closes_at"]:
        raise Invalid("The end of late work must come after the closing time.")
    # An LMS matches a column of marks by its title.
    others = session.scalars(of_course(assignment.course_id).where(Assignment.id != assignment.id))
    if given.title.casefold() in (other.title.casefold() for other in others):
        raise Conflict("This course already has an assignment with that title.")
    problems = _set_problems(session, account, assignment.problems, given.pools)
    for name, value in rules.items():
        setattr(assignment, name, value)
    assignment.problems = problems


def _set_problems(
    session: Session, account: Account, before: Sequence[SetProblem], pools: Sequence[Pool]
) -> list[SetProblem]:
    # A problem that is already there may be a colleague's.
    versions = {old.slug: session.get_one(Version, old.version_id) for old in before}
    for slug in {slug for pool in pools for slug in pool.problems} - versions.keys():
        versions[slug] = find(session, settable(account), slug)
    old_marks = {(old.place, old.slug): old.marks for old in before}
    problems = []
    for place, pool in enumerate(pools, 1):
        slugs = sorted(set(pool.problems))
        usual = old_marks.get((place, slugs[0]), max(versions[s].info.minutes for s in slugs))
        marks = usual if pool.marks is None else pool.marks
        problems += [
            SetProblem(place=place, slug=slug, marks=marks, version_id=versions[slug].id)
            for slug in slugs
        ]
    return problems


def withdraw(session: Session, assignment: Assignment) -> None:
    if is_fixed(session, assignment):
        raise Conflict("Students have work or marks in it, so it cannot be deleted.")
    for table in (Extension, Regrade):
        session.execute(delete(table).filter_by(assignment_id=assignment.id))
    session.delete(assignment)


def extend(
    session: Session, assignment: Assignment, member_id: str, given: ExtensionIn | None
) -> None:
    member = student_in(session, assignment, member_id)
    until = in_utc(given.until, assignment.course.zone) if given and given.until else None
    if until and until <= assignment.closes_at:
        raise Invalid("An extension must end after the closing time.")
    ended = select(Exam.id).filter_by(assignment_id=assignment.id, account_id=member.account_id)
    if given and session.scalar(ended.where(Exam.ends_at <= now())):
        raise Conflict("Their sitting has ended, so an extension would do nothing. Reopen it.")
    whose = {"assignment_id": assignment.id, "member_id": member.id}
    with retiming(session, [assignment], [member.account_id or ""]):
        session.execute(delete(Extension).filter_by(**whose))
        if given:
            session.add(Extension(**whose, days=given.days, until=until))


def reopen_for(
    session: Session, assignment: Assignment, member_id: str, given: ReopeningIn
) -> None:
    member = student_in(session, assignment, member_id)
    reopen(session, assignment, member, given.minutes, even_if_seen=given.even_if_seen)


def retiming_course(
    session: Session, course_id: str, account_ids: Collection[str] | None = None
) -> AbstractContextManager[None]:
    return retiming(session, session.scalars(of_course(course_id)).all(), account_ids)


def give_extra_time(session: Session, member: Member, factor: float) -> None:
    with retiming_course(session, member.course_id, [member.account_id or ""]):
        member.extra_time = factor
