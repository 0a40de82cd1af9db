"""Who belongs to which course. Another's course looks just like one that does not exist."""

import unicodedata
from collections.abc import Iterable, Sequence

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account, Role
from gradrill.base.errors import Conflict, Forbidden, NotFound
from gradrill.catalogue.models import Problem
from gradrill.catalogue.versions import find, published
from gradrill.courses.models import Course, Invitation, Member, PracticeProblem


def create(session: Session, account: Account, title: str, time_zone: str) -> Member:
    """Its join link starts closed: it would let a student see an exam from a second account."""
    course = Course(title=title, time_zone=time_zone)
    founder = Member(
        course=course, account_id=account.id, role="instructor", name="", email=account.email
    )
    session.add(founder)
    session.flush()
    return founder


def memberships(account_id: str) -> Select[Member]:
    own = select(Member).filter_by(account_id=account_id, removed=False)
    return own.join(Course).order_by(Course.created_at.desc())


def membership(session: Session, account: Account, course_id: str) -> Member:
    if not (member := session.scalar(memberships(account.id).where(Course.id == course_id))):
        raise NotFound("You are in no course with that id.")
    return member


def taught(session: Session, account: Account, course_id: str) -> Course:
    member = membership(session, account, course_id)
    if member.role != "instructor":
        raise Forbidden("Only this course's instructors can do that.")
    return member.course


def courses_taught_by(account_id: str) -> Select[str]:
    teaching = select(Member.course_id).filter_by(role="instructor", removed=False)
    return teaching.filter_by(account_id=account_id)


def member_of(session: Session, course_id: str, id: str) -> Member:
    if not (member := session.scalar(select(Member).filter_by(id=id, course_id=course_id))):
        raise NotFound("This course has no member with that id.")
    return member


def members(course_id: str, role: Role) -> Select[Member]:
    """Removed ones too."""
    return select(Member).filter_by(course_id=course_id, role=role)


def students(session: Session, course_id: str) -> list[Member]:
    return by_name(session.scalars(members(course_id, "student").filter_by(removed=False)))


def by_name(people: Iterable[Member]) -> list[Member]:
    return sorted(people, key=lambda m: (unicodedata.normalize("NFKD", m.name).casefold(), m.id))


def name_key(name: str) -> str:
    """The same for "Surname, Given" and "given surname"."""
    return " ".join(
        sorted(unicodedata.normalize("NFKC", name).casefold().replace(",", " ").split())
    )


def remove(session: Session, member: Member) -> None:
    """Their work stays, and is back in the gradebook if they are."""
    if is_last_instructor(session, member):
        raise Conflict("A course needs an instructor. Invite another before you leave.")
    member.removed = True
    revoke_invitations(session, member)


def is_last_instructor(session: Session, member: Member) -> bool:
    teaching = members(member.course_id, "instructor").filter_by(removed=False)
    return session.scalars(teaching.where(Member.account_id.is_not(None))).all() == [member]


def revoke_invitations(session: Session, member: Member) -> None:
    member.mail_due, member.mail_outcome = None, ""
    session.execute(delete(Invitation).filter_by(member_id=member.id))


def practice(session: Session, course: Course) -> Sequence[str]:
    offered = select(PracticeProblem.slug).filter_by(course_id=course.id)
    return session.scalars(offered.order_by(PracticeProblem.slug)).all()


def offer_practice(session: Session, account: Account, course: Course, slugs: set[str]) -> None:
    """An instructor may add only their own problems, but may withdraw a colleague's."""
    before = set(practice(session, course))
    for slug in slugs - before:
        find(session, published(account).where(Problem.owner_id == account.id), slug)
        session.add(PracticeProblem(course_id=course.id, slug=slug))
    withdrawn = delete(PracticeProblem).where(PracticeProblem.slug.in_(before - slugs))
    session.execute(withdrawn.filter_by(course_id=course.id))
