"""Who would be shown answers, or lose marks, if a transaction were committed.

It compares the assignment as the transaction has it with the assignment as everyone else still
sees it. So it needs no list of the actions that can do harm.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.changes import Change, track
from gradrill.base.database import Database, now
from gradrill.base.digests import digest_of
from gradrill.base.errors import Unconfirmed
from gradrill.base.times import with_zone
from gradrill.courses import members
from gradrill.courses.models import Member, SectionMember
from gradrill.work.marks.standing import Mark, column
from gradrill.work.models.assignments import (
    Assignment,
    Extension,
    Release,
    SectionDates,
    SetProblem,
)
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.marks import HandMark, Result
from gradrill.work.rules.disclosure import is_held, is_released, last_section
from gradrill.work.rules.terms import section_dates_for, terms_for_each

track(Assignment, SectionDates, SectionMember, Extension, SetProblem, Result, HandMark)

_ROUNDING = 1e-6
_ABOUT_TO_BE_SAT = timedelta(hours=1)  # of time to spare, in an exam that opens now
_SOLUTIONS = "the solutions"
_TO_BE_REPLACED = ("running", "interrupted", "grading")


@dataclass(frozen=True)
class Affected:
    member: str
    name: str
    email: str | None
    marks: str = ""  # before and after


@dataclass(frozen=True)
class Effect:
    assignment: str = field(repr=False)  # a new one gets another id at each try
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
    remarked = {change.row["assignment_id"] for change in changes if _may_lower_marks(change)}
    remarked |= {change.row["id"] for change in changes if change.is_touched}
    extended = _with_new_terms(session, changes)
    changed = {change.row["id"] for change in changes if change.model is Assignment}
    changed |= {change.row["assignment_id"] for change in changes if change.model is SectionDates}
    if not (ids := changed | remarked | extended.keys()):
        return
    # What students' own doings lead to is nobody's to confirm, nor theirs to be told.
    theirs = Assignment.course_id.in_(members.courses_where(by.id, "mark"))
    asked = select(Assignment).where(Assignment.id.in_(ids), theirs).order_by(Assignment.id)
    with database.reading() as committed:
        before = {old.id: old for old in committed.scalars(asked)}
        for new in session.scalars(asked).all():
            yield from _opened(session, old := before.get(new.id), new)
            if not old:
                continue
            yield from _shown(session, old, new)
            if new.id in remarked:
                yield from _lowered(committed, session, old, new)
            if extended[new.id] or old.deadlines != new.deadlines:
                yield from _retimed(committed, session, old, new, extended[new.id])


def _with_new_terms(session: Session, changes: Sequence[Change]) -> dict[str, set[str]]:
    """By assignment, the members whose extensions or sections have changed."""
    found, moved = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for change in changes:
        if change.model is Extension:
            found[change.row["assignment_id"]].add(change.row["member_id"])
        elif change.model is SectionMember:
            moved[change.row["section_id"]].add(change.row["member_id"])
    if moved:
        for own in session.scalars(select(SectionDates).where(SectionDates.section_id.in_(moved))):
            found[own.assignment_id] |= moved[own.section_id]
    return found


def _may_lower_marks(change: Change) -> bool:
    """An override is left out, since whoever makes one has just named the student and the mark."""
    if change.model is Result:
        return bool(change.after.get("points", 0) < change.before.get("points", 0))
    return change.model is SetProblem and change.before.get("marks") != change.after.get("marks")


def _is_out(assignment: Assignment, release: Release) -> bool:
    """Or is about to be: an exam that has just ended waits a moment, in case of an outage."""
    is_over = now() >= assignment.over_at and not is_held(assignment)
    return is_released(assignment, release) or (release == "after_close" and is_over)


def _out(assignment: Assignment) -> list[str]:
    if not _is_out(assignment, assignment.show_marks):
        return []
    has_solutions = _is_out(assignment, assignment.show_solutions) and not last_section(assignment)
    return ["their marks and feedback", *[_SOLUTIONS] * has_solutions]


def _shown(session: Session, old: Assignment, new: Assignment) -> Iterator[Effect]:
    if not (newly := ", and ".join(what for what in _out(new) if what not in _out(old))):
        return
    is_open = not _is_out(new, "after_close")
    is_early = is_open or not _is_out(old, "after_close")
    started = set(session.scalars(select(Attempt.account_id).filter_by(assignment_id=new.id)))
    students = members.students(session, new.course_id)
    if seeing := [student for student in students if student.account_id in started]:
        when = " as soon as they finish" if is_open and new.kind == "exam" else ""
        note = ", although it has not closed for everyone" if is_open else ""
        yield _effect(new, f"see {newly}{when}{note}", seeing, is_harmful=is_early)
    if is_open and (later := [s for s in students if s.account_id not in started]):
        what = f"see {newly} if they take it, while others may still be to start"
        yield _effect(new, what, later, is_harmful=False)


def _opened(session: Session, old: Assignment | None, new: Assignment) -> Iterator[Effect]:
    """An exam opens at once unless it is told otherwise, and its closing time may be weeks away."""
    if not new.time_limit_seconds or new.first_opens_at > now():
        return
    soon = now() + timedelta(seconds=new.time_limit_seconds) + _ABOUT_TO_BE_SAT
    if old and _openings(old) == _openings(new):
        return
    opened = defaultdict(list)
    for student in members.by_name(session.scalars(members.with_sections(_students(new)))):
        dates = new.dates_of(section_dates_for(new, student))
        was_open = old and old.dates_of(section_dates_for(old, student)).opens_at <= now()
        if not was_open and dates.opens_at <= now() and dates.closes_at > soon:
            opened[dates.closes_at].append(student)
    for closes_at, students in sorted(opened.items()):
        closes = with_zone(closes_at, new.course.zone)
        what = f"be able to start it, and read its questions, at any time from now until {closes}"
        yield _effect(new, what, students, is_harmful=False)


def _openings(assignment: Assignment) -> object:
    return assignment.opens_at, {own.section_id: own.opens_at for own in assignment.section_dates}


def _students(assignment: Assignment) -> Select[Member]:
    return members.members(assignment.course_id, "student").filter_by(removed=False)


def _retimed(
    committed: Session, session: Session, old: Assignment, new: Assignment, extended: set[str]
) -> Iterator[Effect]:
    """`extended` has the members whose extensions or sections have changed."""
    students = _students(new)
    if old.deadlines == new.deadlines:
        students = students.where(Member.id.in_(extended))
    had, has = _with_time(committed, old, students), _with_time(session, new, students)
    known = set(committed.scalars(students.with_only_columns(Member.id)))  # unlike newcomers
    if shut := [student for id, student in had.items() if id not in has]:
        yield _effect(new, "find it closed, as their deadline has passed", shut, is_harmful=False)
    let_in = [student for id, student in has.items() if id in known and id not in had]
    if let_in and (out := _out(old)) and (new.kind == "exam" or _SOLUTIONS in out):
        seen = "solutions" if _SOLUTIONS in out else "marks and feedback"
        what = f"be able to hand in work, although the class has been shown its {seen}"
        yield _effect(new, what, let_in, is_harmful=False)


def _with_time(session: Session, work: Assignment, students: Select[Member]) -> dict[str, Member]:
    each = terms_for_each(session, work, members.by_name(session.scalars(students)))
    return {student.id: student for student, terms in each.items() if terms.ends_at > now()}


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
