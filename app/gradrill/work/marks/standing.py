"""Marks as they stand, with instructors' overrides."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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

_NOT_STARTED, _RUNNING, _INTERRUPTED = Mark(), Mark(0, "running"), Mark(None, "interrupted")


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
    return [row[0] for row in table(session, [assignment], students)]


def table(
    session: Session, assignments: Sequence[Assignment], students: Sequence[Member]
) -> list[list[Mark]]:
    """A row for each student, in four queries that read nobody else's marks.

    The database adds up the plain cases, which are nearly all.
    """
    ids, accounts = [a.id for a in assignments], [m.account_id for m in students if m.account_id]
    cell = Result.assignment_id, Result.account_id
    sums = select(
        *cell, func.sum(Result.points), func.max(Result.unsettled), func.count().filter(Result.late)
    ).where(Result.assignment_id.in_(ids), Result.account_id.in_(accounts))
    marks = {
        (id, account_id): Mark(round(points, _DIGITS), unsettled, bool(late))
        for id, account_id, points, unsettled, late in session.execute(sums.group_by(*cell))
    }
    sitting = _unclosed(session, ids, accounts)
    marks |= sitting
    overrides, results = defaultdict(list), defaultdict(list)
    given = select(Override).where(Override.assignment_id.in_(ids)).order_by(Override.id)
    for made in session.scalars(given.where(Override.member_id.in_([m.id for m in students]))):
        overrides[made.assignment_id, made.member_id].append(made)
    overridden = {member_id for _, member_id in overrides}
    special = select(Result).where(
        Result.assignment_id.in_({id for id, _ in overrides}),
        Result.account_id.in_([m.account_id for m in students if m.id in overridden]),
    )
    for result in session.scalars(special) if overrides else ():
        results[result.assignment_id, result.account_id].append(result)

    def row(member_id: str, account_id: str) -> Iterator[Mark]:
        for assignment, id in zip(assignments, ids, strict=True):
            if own := overrides.get((id, member_id)):
                earned = _earned(results[id, account_id])
                yield _marks(assignment, earned, own, sitting.get((id, account_id))).whole
            else:
                yield marks.get((id, account_id), _NOT_STARTED)

    return [list(row(member.id, member.account_id or "")) for member in students]


def with_unsettled_marks(students: Select[Member], assignment_ids: Sequence[str]) -> Select[Member]:
    """Those of whom that may be so. An override can have settled it."""
    results = select(Result.account_id).where(Result.unsettled.is_not(None))
    results = results.where(Result.assignment_id.in_(assignment_ids))
    sittings = select(Exam.account_id).filter_by(closed=False)
    # Written so that the database starts from the few sittings that are open.
    sittings = sittings.where(func.coalesce(Exam.assignment_id, "").in_(assignment_ids))
    return students.where(Member.account_id.in_(results) | Member.account_id.in_(sittings))


def marks_of(
    session: Session,
    assignment: Assignment,
    member: Member,
    instead: Mapping[int, float] | None = None,
) -> Marks:
    """`instead` has points to put in place of those earned, by place, as a dry run does."""
    results = session.scalars(_results(assignment).filter_by(account_id=member.account_id)).all()
    overrides = session.scalars(_overrides(assignment).filter_by(member_id=member.id)).all()
    sitting = _unclosed(session, [assignment.id], [member.account_id or ""])
    supposed = {place: Mark(round(points, _DIGITS)) for place, points in (instead or {}).items()}
    earned = _earned(results) | supposed
    return _marks(assignment, earned, overrides, next(iter(sitting.values()), None))


def total(marks: Sequence[Mark]) -> float | None:
    points = [mark.points for mark in marks if mark.points is not None]
    return round(sum(points), _DIGITS) if points else None


def _earned(results: Iterable[Result]) -> dict[int, Mark]:
    return {r.place: Mark(round(r.points, _DIGITS), r.unsettled, r.late) for r in results}


def _unclosed(
    session: Session, assignment_ids: Sequence[str], account_ids: Sequence[str]
) -> dict[tuple[str, str], Mark]:
    """What stands in for the marks of a sitting that has not been handed in."""
    query = select(Exam.assignment_id, Exam.account_id, Exam.interrupted_at).filter_by(closed=False)
    query = query.where(Exam.assignment_id.in_(assignment_ids), Exam.account_id.in_(account_ids))
    return {
        (id or "", account_id): _INTERRUPTED if interrupted else _RUNNING
        for id, account_id, interrupted in session.execute(query)
    }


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
