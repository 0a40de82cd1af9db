"""Who would be shown answers, or lose marks, if a transaction were committed.

It compares the assignment as the transaction has it with the assignment as everyone else still
sees it. So it needs no list of the actions that can do harm.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.changes import Change, track
from gradrill.base.database import Database, now
from gradrill.base.digests import digest_of
from gradrill.base.errors import Unconfirmed
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.work.marks.standing import Mark, column
from gradrill.work.models.assignments import Assignment, SetProblem
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.marks import HandMark, Result
from gradrill.work.rules.disclosure import is_released
from gradrill.work.rules.terms import terms_for_each

track(Assignment, SetProblem, Result, HandMark)

_ROUNDING = 1e-6
_TO_BE_REPLACED = ("running", "interrupted", "grading")


@dataclass(frozen=True)
class Affected:
    member: str
    name: str
    email: str | None
    marks: str = ""  # before and after


@dataclass(frozen=True)
class Effect:
    assignment: str
    title: str
    what: str  # ends a sentence that begins "3 students will"
    students: list[Affected]
    # Whether answers get out early or marks are lost. Nothing else stops a script.
    is_harmful: bool = field(compare=False)

    @property
    def sentence(self) -> str:
        count = len(self.students)
        return f"In “{self.title}”, {count:,} student{'s' * (count != 1)} will {self.what}."


def require_confirmation(
    database: Database,
    session: Session,
    changes: Sequence[Change],
    by: Account,
    confirmation: str,
    *,
    is_script: bool,
) -> None:
    """`confirmation` is "true", or the refusal's own, which holds for those effects alone."""
    if confirmation == "true":
        return
    effects = list(_effects(database, session, changes, by))
    if not any(effect.is_harmful or not is_script for effect in effects):
        return
    needed = digest_of(repr(effects))[:20]
    if confirmation != needed:
        told = " ".join(effect.sentence for effect in effects)
        raise Unconfirmed(
            f"{told} Nothing has changed yet. To go ahead, repeat the request with the header "
            f"`Confirm: {needed}`.",
            affected=effects,
            confirmation=needed,
        )


def _effects(
    database: Database, session: Session, changes: Sequence[Change], by: Account
) -> Iterator[Effect]:
    if any(change.model is HandMark for change in changes):
        return  # marking is anonymous, and says for itself how many answers it reaches
    changed = {change.row["id"] for change in changes if change.model is Assignment}
    remarked = {change.row["assignment_id"] for change in changes if _may_lower_marks(change)}
    remarked |= {change.row["id"] for change in changes if change.is_touched}
    if not changed and not remarked:
        return
    # What students' own doings lead to is nobody's to confirm, nor theirs to be told.
    theirs = Assignment.course_id.in_(members.courses_where(by.id, "mark"))
    asked = select(Assignment).where(Assignment.id.in_(changed | remarked), theirs)
    with database.reading() as committed:
        for old in committed.scalars(asked.order_by(Assignment.id)).all():
            if not (new := session.get(Assignment, old.id)):
                continue
            yield from _shown(session, old, new)
            yield from _shut_out(committed, session, old, new)
            if old.id in remarked:
                yield from _lowered(committed, session, old, new)


def _may_lower_marks(change: Change) -> bool:
    """An override is left out, since whoever makes one has just named the student and the mark."""
    if change.model is Result:
        return bool(change.after.get("points", 0) < change.before.get("points", 0))
    return change.model is SetProblem and change.before.get("marks") != change.after.get("marks")


def _out(assignment: Assignment) -> list[str]:
    if not is_released(assignment, assignment.show_marks):
        return []
    solutions = ["the solutions"] * is_released(assignment, assignment.show_solutions)
    return ["their marks and feedback", *solutions]


def _shown(session: Session, old: Assignment, new: Assignment) -> Iterator[Effect]:
    if not (newly := ", and ".join(what for what in _out(new) if what not in _out(old))):
        return
    is_open = not is_released(new, "after_close")
    is_early = is_open or not is_released(old, "after_close")
    started = set(session.scalars(select(Attempt.account_id).filter_by(assignment_id=new.id)))
    students = members.students(session, new.course_id)
    if seeing := [student for student in students if student.account_id in started]:
        when = " as soon as they finish" if is_open and new.kind == "exam" else ""
        note = ", although it has not closed for everyone" if is_open else ""
        yield _effect(new, f"see {newly}{when}{note}", seeing, is_harmful=is_early)
    if is_open and (later := [s for s in students if s.account_id not in started]):
        what = f"see {newly} if they take it, while others may still be to start"
        yield _effect(new, what, later, is_harmful=False)


def _shut_out(
    committed: Session, session: Session, old: Assignment, new: Assignment
) -> Iterator[Effect]:
    moment = now()
    if (new.late_until or new.closes_at) > moment or old.over_at <= moment:
        return
    if new.over_at >= old.over_at and (old.closes_at, old.late_until) == (
        new.closes_at,
        new.late_until,
    ):
        return
    before = terms_for_each(committed, old, members.students(committed, old.course_id))
    had_time = {student.id for student, terms in before.items() if terms.ends_at > moment}
    after = terms_for_each(session, new, members.students(session, new.course_id))
    if shut := [s for s, terms in after.items() if s.id in had_time and terms.ends_at <= moment]:
        yield _effect(new, "find it closed, as their deadline has passed", shut, is_harmful=False)


def _lowered(
    committed: Session, session: Session, old: Assignment, new: Assignment
) -> Iterator[Effect]:
    students = members.students(session, new.course_id)
    fewer, diluted = [], []
    marks = column(committed, old, students), column(session, new, students)
    for student, before, after in zip(students, *marks, strict=True):
        if before.points is None or after.unsettled in _TO_BE_REPLACED:
            continue
        told = f"{_out_of(before, old)} → {_out_of(after, new)}"
        affected = Affected(student.id, student.name, student.email, told)
        if (points := after.points or 0) < before.points - _ROUNDING:
            fewer.append(affected)
        elif points * old.out_of < (before.points - _ROUNDING) * new.out_of:
            diluted.append(affected)
    if fewer:
        yield Effect(new.id, new.title, "lose marks", fewer, is_harmful=True)
    if diluted:
        yield Effect(new.id, new.title, "have a lower percentage", diluted, is_harmful=False)


def _out_of(mark: Mark, assignment: Assignment) -> str:
    return f"{round(mark.points or 0, 2):g} / {assignment.out_of}"


def _effect(new: Assignment, what: str, students: Sequence[Member], *, is_harmful: bool) -> Effect:
    affected = [Affected(student.id, student.name, student.email) for student in students]
    return Effect(new.id, new.title, what, affected, is_harmful)
