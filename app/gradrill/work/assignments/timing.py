"""Carries a change in anyone's time through to sittings, lateness and the release of marks."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import ColumnElement, Select, delete, func, select, update
from sqlalchemy.orm import Session, selectinload

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Invalid
from gradrill.base.times import in_utc
from gradrill.courses.members import members
from gradrill.courses.models import Member
from gradrill.courses.views import View, view_of
from gradrill.work.assignments.schemas import ExtensionIn, MoreTimeIn, ReopeningIn
from gradrill.work.exams import sittings
from gradrill.work.exams.schemas import MAX_SECONDS
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import AddedTime, Assignment, Extension
from gradrill.work.models.exams import NOT_ENDED, Exam
from gradrill.work.models.outages import SERVED_UNTIL
from gradrill.work.rules.disclosure import are_solutions_released, is_released
from gradrill.work.rules.places import assignment_for, of_course, student_for
from gradrill.work.rules.terms import Terms, section_dates_for, terms_for_each, terms_in


@contextmanager
def retiming(
    session: Session,
    assignments: Sequence[Assignment],
    account_ids: Collection[str] | None = None,
    *,
    shortening: bool = False,
) -> Iterator[None]:
    """Wrap the change in this, naming the accounts whose terms it affects unless that is all.

    A release comes forward only if the assignment's own times change, or the change is
    `shortening` on purpose. So it never does as a side effect.
    """
    before = list(map(_times, assignments))
    for assignment in assignments:
        note_releases(session, assignment)
    yield
    for assignment, times in zip(assignments, before, strict=True):
        students = members(assignment.course_id, "student")
        if account_ids is not None:  # the rest have the usual terms
            extended = select(Extension.member_id).filter_by(assignment_id=assignment.id)
            added = select(AddedTime.member_id).filter_by(assignment_id=assignment.id)
            special = (Member.extra_time != 1) | Member.id.in_(extended.union(added))
            students = students.where(special | Member.account_id.in_(account_ids))
        terms = terms_for_each(session, assignment, session.scalars(students).all())
        affected = {
            member.account_id: own
            for member, own in terms.items()
            if member.account_id and (account_ids is None or member.account_id in account_ids)
        }
        running = _running().filter_by(assignment_id=assignment.id)
        for exam in session.scalars(running.where(Exam.account_id.in_(affected))).all():
            _move_end(exam, affected[exam.account_id])
        usual = max(dates.ends_at for dates in assignment.all_dates)
        last_sitting = session.scalar(running.with_only_columns(func.max(Exam.ends_at)))
        over_at = max([usual, last_sitting or usual, *(own.ends_at for own in terms.values())])
        if over_at >= assignment.over_at:
            assignment.over_at = over_at
        elif shortening or times != _times(assignment):
            # A time that has only just passed need not wait for the next heartbeat.
            served_until = session.scalar(select(SERVED_UNTIL)) or over_at
            assignment.over_at = served_until if served_until < over_at <= now() else over_at
        ledger.mark_changed(session, assignment, affected.keys())


@contextmanager
def retiming_members(
    session: Session,
    course_id: str,
    changing: Collection[Member],
    among: ColumnElement[bool] | None = None,
) -> Iterator[None]:
    """Wrap a change to these members' sections, time or accounts in this. It releases nothing.

    It reads no other student's rows, in a number of queries that the size of the course does not
    change. `among` narrows it to the only assignments that the change can reach.
    """
    work = of_course(course_id).options(selectinload(Assignment.section_dates))
    assignments = session.scalars(work if among is None else work.where(among)).all()
    ids, accounts = [m.id for m in changing], [m.account_id for m in changing if m.account_id]

    def terms() -> dict[Assignment, dict[Member, Terms]]:
        by_id = select(Member).where(Member.id.in_(ids))
        by_account = select(Member).filter_by(course_id=course_id)
        by_account = by_account.where(Member.account_id.in_(accounts))
        found = {*session.scalars(by_id), *session.scalars(by_account)}
        return terms_in(session, assignments, [m for m in found if m.role == "student"])

    before = {a.id: _by_account(each) for a, each in terms().items()}
    yield
    after = terms()
    moved = {
        a.id: {id: own for id, own in _by_account(each).items() if own != before[a.id].get(id)}
        for a, each in after.items()
    }
    running = _running().where(Exam.assignment_id.in_(moved), Exam.account_id.in_(accounts))
    for exam in session.scalars(running).all():
        if own := moved[exam.assignment_id or ""].get(exam.account_id):
            _move_end(exam, own)
    _hold_open(session, after)
    for assignment in assignments:
        if assignment.kind == "homework" and moved[assignment.id]:  # where work can be late
            ledger.mark_changed(session, assignment, moved[assignment.id].keys())


def _by_account(each: dict[Member, Terms]) -> dict[str, Terms]:
    return {member.account_id: own for member, own in each.items() if member.account_id}


def _hold_open(session: Session, terms: dict[Assignment, dict[Member, Terms]]) -> None:
    """Until these terms have ended. Those that ended while the server served change nothing."""
    past = min(session.scalar(select(SERVED_UNTIL)) or now(), now())
    later = []
    for assignment, each in terms.items():
        last = max((own.ends_at for own in each.values()), default=past)
        if last > max(past, assignment.over_at):
            if assignment.over_at <= now():
                note_releases(session, assignment)
            later.append({"id": assignment.id, "over_at": last})
    if later:  # in one statement, and with nothing to confirm, since it only withholds
        session.execute(update(Assignment), later)


def _running() -> Select[Exam]:
    return select(Exam).where(NOT_ENDED, Exam.ends_at > now())


def note_releases(session: Session, assignment: Assignment) -> None:
    """Before anything that may withhold its marks again."""
    if assignment.kind == "exam" and is_released(assignment, assignment.show_marks):
        ended = update(Exam).filter_by(assignment_id=assignment.id, closed=True, released=False)
        session.execute(ended.values(released=True))


def _times(assignment: Assignment) -> object:
    return assignment.deadlines, assignment.time_limit_seconds


def _move_end(exam: Exam, terms: Terms) -> None:
    exam.time_limit_seconds = terms.time_limit_seconds or exam.time_limit_seconds
    end = terms.end_of_sitting(exam.started_at)
    exam.ends_at = max(end, exam.ends_at) if exam.reopened else end
    if exam.ends_at <= now():  # which is more often a slip, such as AM for PM, than meant
        raise Conflict(
            "That would end a sitting that is under way, with no warning. "
            "To stop the exam, have it close a minute or two from now."
        )


def extend(
    database: Database, account: Account, id: str, member_id: str, given: ExtensionIn | None
) -> None:
    """With None, withdraws the extension."""
    with database.writing() as session:
        assignment, member = student_for(session, account, id, member_id, "set work")
        until = in_utc(given.until, assignment.course.zone) if given and given.until else None
        dates = assignment.dates_of(section_dates_for(assignment, member))
        if until and until <= dates.closes_at:
            raise Invalid("An extension must end after the closing time.")
        exam = session.scalar(_sitting_of(assignment, member))
        if given and exam and not exam.seconds_left:
            raise Conflict("Their sitting has ended, so an extension would do nothing. Reopen it.")
        whose = {"assignment_id": id, "member_id": member.id}
        had_one = bool(session.scalar(select(Extension.member_id).filter_by(**whose)))
        with (
            retiming(session, [assignment], [member.account_id or ""], shortening=True)
            if had_one
            else retiming_members(session, member.course_id, [member], Assignment.id == id)
        ):
            session.execute(delete(Extension).filter_by(**whose))
            if given:
                session.add(Extension(**whose, days=given.days, until=until))


def give_more_time(database: Database, account: Account, id: str, given: MoreTimeIn) -> int:
    """To all who are sitting an exam or could start it now, and says how many they are.

    A section that sits it on another day gets none, and a sitting that has ended stays ended.
    """
    with database.writing() as session:
        assignment = assignment_for(session, account, id, "set work")
        if assignment.kind != "exam":
            raise Invalid("Homework has no time limit. Change its closing time instead.")
        view = view_of(session, account, assignment.course_id, given.section)
        sat = {e.account_id: e for e in session.scalars(select(Exam).filter_by(assignment_id=id))}
        each = terms_for_each(session, assignment, session.scalars(view.students))
        having = {}
        for member, terms in each.items():
            exam = sat.get(member.account_id or "")
            if exam.seconds_left if exam else terms.opens_at <= now() < terms.closes_at:
                having[member] = exam
        if not having:
            raise Conflict("Nobody is sitting it, or could start it now. Reopen a sitting instead.")
        stored = session.scalars(select(AddedTime).filter_by(assignment_id=id))
        earlier, more = {added.member_id: added for added in stored}, 60 * given.minutes
        with retiming(session, [assignment], {member.account_id or "" for member in having}):
            for member, exam in having.items():
                added = earlier.get(member.id)
                session.add(
                    added := added or AddedTime(assignment_id=id, member_id=member.id, seconds=0)
                )
                added.seconds += more
                if added.seconds > MAX_SECONDS:
                    raise Invalid(f"Up to {MAX_SECONDS // 3600} hours can be added in all.")
                if exam and exam.reopened:  # whose end does not follow from their terms
                    exam.ends_at += timedelta(seconds=more)
        return len(having)


def reopen(
    database: Database, account: Account, id: str, member_id: str, given: ReopeningIn
) -> None:
    """Gives a student whose sitting has ended more time, on the same paper, from now."""
    with database.writing() as session:
        assignment, member = student_for(session, account, id, member_id, "set work")
        if not (exam := session.scalar(_sitting_of(assignment, member))) or exam.seconds_left:
            raise Conflict("Only a sitting that has ended can be reopened.")
        if _may_have_seen(assignment, exam) and not given.even_if_seen:
            raise Conflict(f"{reopening_notice(assignment, exam)} Confirm that you want this.")
        with retiming(session, [assignment], []):
            sittings.carry_on(session, {exam: now() + timedelta(minutes=given.minutes)})


def reopening_notice(assignment: Assignment, exam: Exam) -> str:
    """What the student has been shown, and what reopening their sitting would withhold."""
    marks = is_released(assignment, assignment.show_marks)
    solutions = marks and are_solutions_released(assignment)
    if not _may_have_seen(assignment, exam):
        shown = "They have been shown no marks or solutions."
    elif solutions:
        shown = "Their marks, their feedback and the solutions have been released to them."
    elif marks and not exam.released:
        shown = "Their marks and their feedback have been released to them."
    else:
        shown = "Their marks have been released to them, and the solutions may have been too."
    if assignment.show_marks == "after_close":
        waiting = "marks and solutions"
    else:
        waiting = "solutions" if assignment.show_solutions == "after_close" else ""
    others = f" So are the whole class's {waiting}." if waiting else ""
    return f"{shown} Until the reopened sitting ends, their own marks are withheld.{others}"


def _may_have_seen(assignment: Assignment, exam: Exam) -> bool:
    return exam.released or (
        not exam.interrupted and is_released(assignment, assignment.show_marks)
    )


def _sitting_of(assignment: Assignment, member: Member) -> Select[Exam]:
    return select(Exam).filter_by(assignment_id=assignment.id, account_id=member.account_id)


def extensions_in(assignment: Assignment, view: View) -> Select[Member, Extension]:
    query = select(Member, Extension).join(Extension).filter_by(assignment_id=assignment.id)
    return query.where(view.includes).order_by(Member.name)
