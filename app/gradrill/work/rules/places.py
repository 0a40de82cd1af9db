"""An account's place in the course that set some work. Another's looks like none at all."""

from sqlalchemy import BindParameter, Select, bindparam, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import Permission, require
from gradrill.base.errors import NotFound
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.courses.views import View, view_of
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt


def of_course(course_id: str) -> Select[Assignment]:
    query = select(Assignment).filter_by(course_id=course_id)
    return query.order_by(Assignment.closes_at, Assignment.title)


def places_of(account_id: str | BindParameter[str]) -> Select[Assignment, Member]:
    query = select(Assignment, Member).join(Member, Member.course_id == Assignment.course_id)
    return query.where(Member.account_id == account_id)


_PLACE = places_of(bindparam("account")).where(Assignment.id == bindparam("id"))
_PRESENT_PLACE, _STUDENT = _PLACE.where(~Member.removed), _PLACE.with_only_columns(Member)


def place_for(
    session: Session, account: Account, id: str, to: Permission
) -> tuple[Assignment, Member]:
    """The assignment, and this account's place in its course, which must let it do this."""
    if not (row := session.execute(_PRESENT_PLACE, {"account": account.id, "id": id}).first()):
        raise NotFound("No course of yours has an assignment with that id.")
    require(row[1], to)
    members.guard_archive(session, row[0].course)
    return row[0], row[1]


def assignment_for(session: Session, account: Account, id: str, to: Permission) -> Assignment:
    return place_for(session, account, id, to)[0]


def view_for(
    session: Session, account: Account, id: str, section: str = ""
) -> tuple[Assignment, View]:
    """The assignment, and the students whose work in it this account may see."""
    assignment = assignment_for(session, account, id, "mark")
    return assignment, view_of(session, account, assignment.course_id, section)


def student_at(session: Session, attempt: Attempt) -> Member:
    """Whose attempt at work for credit this is, even if they have been removed since."""
    whose = {"account": attempt.account_id, "id": attempt.assignment_id}
    return session.scalars(_STUDENT, whose).one()


def student_for(
    session: Session, account: Account, id: str, member_id: str, to: Permission
) -> tuple[Assignment, Member]:
    """An assignment and one of its students, for someone who may do this to their work."""
    assignment, viewer = place_for(session, account, id, to)
    member = members.member_of(session, assignment.course_id, member_id)
    if not View.of(viewer).covers(member):
        raise NotFound("That student is in none of your sections.")
    if member.role != "student":
        raise NotFound("That member is not a student.")
    return assignment, member
