"""Marks as they stand, with instructors' overrides."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import PlainSerializer
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from gradrill.courses.models import Member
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


def _sent(mark: Mark) -> Mark:
    return replace(mark, points=None) if mark.unsettled == "marking" else mark


# In JSON, what has been earned so far could pass for the mark of work that awaits staff.
MarkOut = Annotated[Mark, PlainSerializer(_sent)]

_RUNNING, _INTERRUPTED = Mark(0, "running"), Mark(None, "interrupted")


@dataclass(frozen=True)
class Marks:
    """One student's marks in one assignment."""

    whole: Mark
    questions: dict[int, Mark]  # by place
    overrides: Sequence[Override]

    @property
    def overridden(self) -> set[int | None]:
        """The places whose last override stands. None is the whole."""
        last = {override.place: override.points for override in self.overrides}
        return {place for place, points in last.items() if points is not None}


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
    sitting = _unclosed(session, assignment)
    marks |= sitting
    overrides, results = defaultdict(list), defaultdict(list)
    for override in session.scalars(_overrides(assignment)):
        overrides[override.member_id].append(override)
    special = [member.account_id for member in students if member.id in overrides]
    for result in session.scalars(_results(assignment).where(Result.account_id.in_(special))):
        results[result.account_id].append(result)

    def whole(member: Member) -> Mark:
        id = member.account_id or ""
        if member.id not in overrides:
            return marks.get(id) or Mark()
        return _marks(assignment, _earned(results[id]), overrides[member.id], sitting.get(id)).whole

    return list(map(whole, students))


def marks_of(
    session: Session,
    assignment: Assignment,
    member: Member,
    instead: Mapping[int, float] | None = None,
) -> Marks:
    """`instead` has points to put in place of those earned, by place, as a dry run does."""
    results = session.scalars(_results(assignment).filter_by(account_id=member.account_id)).all()
    overrides = session.scalars(_overrides(assignment).filter_by(member_id=member.id)).all()
    sitting = _unclosed(session, assignment, account_id=member.account_id)
    supposed = {place: Mark(round(points, _DIGITS)) for place, points in (instead or {}).items()}
    earned = _earned(results) | supposed
    return _marks(assignment, earned, overrides, sitting.get(member.account_id or ""))


def total(marks: Sequence[Mark]) -> float | None:
    points = [mark.points for mark in marks if mark.points is not None]
    return round(sum(points), _DIGITS) if points else None


def _earned(results: Iterable[Result]) -> dict[int, Mark]:
    return {r.place: Mark(round(r.points, _DIGITS), r.unsettled, r.late) for r in results}


def _unclosed(session: Session, assignment: Assignment, **whose: str | None) -> dict[str, Mark]:
    """What stands in for the marks of a sitting that has not been handed in, by account."""
    query = select(Exam.account_id, Exam.interrupted_at)
    rows = session.execute(query.filter_by(assignment_id=assignment.id, closed=False, **whose))
    return {id: _INTERRUPTED if interrupted else _RUNNING for id, interrupted in rows}


def _results(assignment: Assignment) -> Select[Result]:
    return select(Result).filter_by(assignment_id=assignment.id)


def _overrides(assignment: Assignment) -> Select[Override]:
    return select(Override).filter_by(assignment_id=assignment.id).order_by(Override.id)


def _marks(
    assignment: Assignment,
    earned: dict[int, Mark],
    overrides: Sequence[Override],
    sitting: Mark | None,
) -> Marks:
    given = {override.place: override for override in overrides}
    earned = dict.fromkeys(assignment.marks, sitting) if sitting else earned

    def overriding(place: int | None, out_of: int) -> Mark | None:
        if not (override := given.get(place)) or override.points is None:
            return None
        share = override.points / (override.out_of or 1)
        return Mark(round(share * out_of, _DIGITS), overridden=True)

    questions = {
        place: overriding(place, marks) or earned.get(place) or Mark()
        for place, marks in assignment.marks.items()
    }
    whole = overriding(None, assignment.out_of) or Mark(
        total(list(questions.values())),
        max((mark.unsettled for mark in questions.values() if mark.unsettled), default=None),
        any(mark.late for mark in questions.values()),
        any(mark.overridden for mark in questions.values()),
    )
    return Marks(whole, questions, overrides)
