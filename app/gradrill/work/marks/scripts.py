"""Marks as they stand, with instructors' overrides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, selectinload

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Invalid
from gradrill.courses import members as courses
from gradrill.courses.models import Course, Member
from gradrill.reports.summaries import catch_up
from gradrill.work.assignments.setting import of_course, student_in, taught
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.exams import Exam
from gradrill.work.models.marks import Override, Result, Unsettled

_DIGITS = 6  # enough to hide the rounding in a sum of thirds


@dataclass(frozen=True, slots=True)
class Mark:
    """`points` is None if the student has not started."""

    points: float | None = None
    unsettled: Unsettled | None = None
    late: bool = False
    overridden: bool = False

    @property
    def final(self) -> float | None:
        return None if self.unsettled else self.points


_RUNNING = Mark(0, "running")


@dataclass(frozen=True)
class Script:
    """One student's marks in one assignment."""

    whole: Mark
    questions: dict[int, Mark]  # by place
    overrides: Sequence[Override]


@dataclass(frozen=True)
class Row:
    member: Member
    marks: list[Mark]

    @property
    def total(self) -> float | None:
        """None while any mark is unsettled, or if there is none."""
        points = [mark.points for mark in self.marks if mark.points is not None]
        is_open = any(mark.unsettled for mark in self.marks)
        return round(sum(points), _DIGITS) if points and not is_open else None


@dataclass(frozen=True)
class Gradebook:
    course: Course
    assignments: Sequence[Assignment]
    rows: list[Row]


def gradebook(database: Database, account: Account, course_id: str) -> Gradebook:
    with database.reading() as session:
        courses.taught(session, account, course_id)
    catch_up(database, course_id=course_id)
    with database.reading() as session:
        course = session.get_one(Course, course_id)
        query = of_course(course_id).options(selectinload(Assignment.problems))
        assignments, students = session.scalars(query).all(), courses.students(session, course_id)
        columns = [column(session, assignment, students) for assignment in assignments]
    rows = [Row(member, marks) for member, *marks in zip(students, *columns, strict=True)]
    return Gradebook(course, assignments, rows)


def column(session: Session, assignment: Assignment, students: Sequence[Member]) -> list[Mark]:
    """The database adds up the plain cases, which are nearly all."""
    sums = select(
        Result.account_id,
        func.sum(Result.points),
        func.max(Result.unsettled),
        func.count().filter(Result.late),
    ).filter_by(assignment_id=assignment.id)
    marks = {
        account_id: Mark(round(points, _DIGITS), unsettled, bool(late))
        for account_id, points, unsettled, late in session.execute(sums.group_by(Result.account_id))
    }
    sitting = set(session.scalars(_sitting(assignment)))
    marks |= dict.fromkeys(sitting, _RUNNING)
    overrides, results = defaultdict(list), defaultdict(list)
    for override in session.scalars(_overrides(assignment)):
        overrides[override.member_id].append(override)
    special = [member.account_id for member in students if member.id in overrides]
    for result in session.scalars(_results(assignment).where(Result.account_id.in_(special))):
        results[result.account_id].append(result)
    return [
        _script(
            assignment,
            results[member.account_id or ""],
            overrides[member.id],
            member.account_id in sitting,
        ).whole
        if member.id in overrides
        else marks.get(member.account_id or "") or Mark()
        for member in students
    ]


def script(session: Session, assignment: Assignment, member: Member) -> Script:
    """Catch up on the student's work first."""
    results = session.scalars(_results(assignment).filter_by(account_id=member.account_id)).all()
    overrides = session.scalars(_overrides(assignment).filter_by(member_id=member.id)).all()
    is_sitting = session.scalar(_sitting(assignment).filter_by(account_id=member.account_id))
    return _script(assignment, results, overrides, bool(is_sitting))


def _sitting(assignment: Assignment) -> Select[str]:
    return select(Exam.account_id).filter_by(assignment_id=assignment.id, closed=False)


def _results(assignment: Assignment) -> Select[Result]:
    return select(Result).filter_by(assignment_id=assignment.id)


def _overrides(assignment: Assignment) -> Select[Override]:
    return select(Override).filter_by(assignment_id=assignment.id).order_by(Override.id)


def _script(
    assignment: Assignment,
    results: Sequence[Result],
    overrides: Sequence[Override],
    is_sitting: bool,
) -> Script:
    given = {override.place: override.points for override in overrides}
    earned = {r.place: Mark(round(r.points, _DIGITS), r.unsettled, r.late) for r in results}
    earned |= dict.fromkeys(assignment.marks if is_sitting else (), _RUNNING)

    def overriding(place: int | None, out_of: int) -> Mark | None:
        points = given.get(place)
        return None if points is None else Mark(min(points, out_of), overridden=True)

    questions = {
        place: overriding(place, marks) or earned.get(place) or Mark()
        for place, marks in assignment.marks.items()
    }
    points = [mark.points for mark in questions.values() if mark.points is not None]
    whole = overriding(None, assignment.out_of) or Mark(
        round(sum(points), _DIGITS) if points else None,
        max((mark.unsettled for mark in questions.values() if mark.unsettled), default=None),
        any(mark.late for mark in questions.values()),
        any(mark.overridden for mark in questions.values()),
    )
    return Script(whole, questions, overrides)


def override(
    session: Session,
    by: Account,
    assignment_id: str,
    member_id: str,
    *,
    place: int | None,
    points: float | None,
    reason: str,
) -> None:
    assignment = taught(session, by, assignment_id)
    member = student_in(session, assignment, member_id)
    if (out_of := assignment.out_of if place is None else assignment.marks.get(place)) is None:
        raise Invalid(f"The questions are numbered from 1 to {len(assignment.marks)}.")
    if points is not None and not 0 <= points <= out_of:
        raise Invalid(f"Give a mark from 0 to {out_of}.")
    whole = [o for o in script(session, assignment, member).overrides if o.place is None]
    if place is not None and whole and whole[-1].points is not None:
        raise Conflict(
            "The whole mark is overridden, so this would not count. Take that back first."
        )
    whose = {"assignment_id": assignment.id, "member_id": member.id}
    session.add(Override(**whose, place=place, points=points, reason=reason, by_id=by.id))
