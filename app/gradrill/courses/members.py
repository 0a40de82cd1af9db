"""Who belongs to which course. Another's course looks just like one that does not exist."""

import unicodedata
from collections.abc import Iterable

from limits import parse
from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session, SessionTransactionOrigin, selectinload

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import CourseRole, Permission, course_roles_with, require
from gradrill.base.context import Context
from gradrill.base.errors import Conflict, NotFound
from gradrill.courses.models import Course, Invitation, Member
from gradrill.courses.schemas import CourseIn

MAX_MEMBERS = 20_000  # with those who have been removed
_NEW_COURSES = parse("100 per 10 minutes")


def create_course(app: Context, account: Account, given: CourseIn) -> str:
    admit_founder(app, account)
    with app.database.writing() as session:
        return found(session, account, given.title, given.time_zone).id


def admit_founder(app: Context, account: Account) -> None:
    require(account, "create courses")
    app.throttle.count(_NEW_COURSES, "new courses", account.id)


def found(session: Session, account: Account, title: str, time_zone: str) -> Course:
    """Its join link starts closed: it would let a student see an exam from a second account."""
    course = Course(title=title, time_zone=time_zone)
    name = account.name or ("" if account.email else account.label)
    person = {"account_id": account.id, "name": name, "email": account.email}
    session.add(Member(course=course, role="instructor", is_owner=True, **person))
    session.flush()
    return course


def memberships(account_id: str) -> Select[Member]:
    own = select(Member).filter_by(account_id=account_id, removed=False)
    return own.join(Course).order_by(Course.created_at.desc())


def place_in(
    session: Session,
    account: Account,
    course_id: str,
    to: Permission,
    *,
    even_if_archived: bool = False,
) -> Member:
    """This account's place in the course, which must let it do this."""
    if not (member := session.scalar(memberships(account.id).where(Course.id == course_id))):
        raise NotFound("You are in no course with that id.")
    require(member, to)
    if not even_if_archived:
        guard_archive(session, member.course)
    return member


def guard_archive(session: Session, course: Course) -> None:
    """Whatever opens a write transaction cannot have an archived course."""
    transaction = session.get_transaction()
    is_writing = transaction and transaction.origin is SessionTransactionOrigin.BEGIN
    if is_writing and course.archived:
        raise Conflict(
            "This course is archived, so nothing in it can change. "
            "An instructor can restore it under Settings."
        )


def course_for(session: Session, account: Account, course_id: str, to: Permission) -> Course:
    return place_in(session, account, course_id, to).course


def courses_where(account_id: str, may: Permission) -> Select[str]:
    own = select(Member.course_id).filter_by(account_id=account_id, removed=False)
    return own.where(Member.role.in_(course_roles_with(may)))


def everyone_in(course_id: str) -> Select[Member]:
    """Staff and then students, with those who have been removed."""
    query = select(Member).filter_by(course_id=course_id)
    return query.order_by(Member.role, Member.name, Member.id)


def with_sections(query: Select[Member]) -> Select[Member]:
    return query.options(selectinload(Member.in_sections))


def member_of(session: Session, course_id: str, id: str) -> Member:
    if not (member := session.scalar(select(Member).filter_by(id=id, course_id=course_id))):
        raise NotFound("This course has no member with that id.")
    return member


def members(course_id: str, role: CourseRole) -> Select[Member]:
    """Removed ones too."""
    return select(Member).filter_by(course_id=course_id, role=role)


def students(session: Session, course_id: str) -> list[Member]:
    return by_name(session.scalars(members(course_id, "student").filter_by(removed=False)))


def by_name(people: Iterable[Member]) -> list[Member]:
    return sorted(people, key=lambda member: name_order(member.name, member.id))


def name_order(name: str, id: str) -> tuple[str, str]:
    return unicodedata.normalize("NFKD", name).casefold(), id


def name_key(name: str) -> str:
    """The same for "Surname, Given" and "given surname"."""
    return " ".join(
        sorted(unicodedata.normalize("NFKC", name).casefold().replace(",", " ").split())
    )


def identifiers_under(member: Member, name: str) -> dict[str, str]:
    """Their identifiers, less any first or last name that this name has corrected."""
    words = set(name_key(name).split())
    return {
        field: text
        for field, text in member.identifiers.items()
        if field not in ("first_name", "last_name")
        or name == member.name
        or words >= set(name_key(text).split())
    }


def remove(session: Session, member: Member, by: Member) -> None:
    """Their work stays, and is back in the gradebook if they are."""
    if member.is_owner:
        require(by, "hand over the course")
        if not (heir := heir_to(session, member)):
            raise Conflict("A course needs an instructor. Invite another before you leave.")
        hand_over(member, heir)
    member.removed = True
    revoke_invitations(session, member)


def hand_over(owner: Member, heir: Member) -> None:
    require(owner, "hand over the course")
    if not heir.account_id or not heir.can("change the course"):
        raise Conflict("Only an instructor who has joined the course can own it.")
    owner.is_owner = False
    heir.is_owner = True


def heir_to(session: Session, owner: Member) -> Member | None:
    """Of the other instructors, the one whose account is oldest."""
    others = members(owner.course_id, "instructor").filter_by(removed=False, is_owner=False)
    return session.scalar(others.join(Account).order_by(Account.created_at).limit(1))


def check_room(session: Session, course: Course, more: int) -> None:
    count = session.scalar(select(func.count(Member.id)).filter_by(course_id=course.id)) or 0
    if count + more > MAX_MEMBERS:
        raise Conflict(f"A course can have {MAX_MEMBERS:,} members, past and present.")


def revoke_invitations(session: Session, member: Member) -> None:
    member.mail_due, member.mail_outcome = None, ""
    session.execute(delete(Invitation).filter_by(member_id=member.id))
