"""How an account comes to have a place in a course. Its email address never earns it one."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from gradrill.accounts import directory, passwords
from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Forbidden, NotFound
from gradrill.courses import members
from gradrill.courses.invitations import invited_by
from gradrill.courses.members import check_room
from gradrill.courses.models import Course, Member
from gradrill.courses.schemas import MemberOut
from gradrill.courses.sections import put_in, sections_of
from gradrill.work.assignments.timing import retiming_members
from gradrill.work.models.assignments import AddedTime, Assignment, Extension
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.marks import Override


@dataclass(frozen=True)
class Welcome:
    """What a link leads to: a course, and if it is an invitation, a place in it."""

    course: Course
    place: Member | None


def welcome(session: Session, code: str) -> Welcome:
    if place := invited_by(session, code):
        return Welcome(place.course, place)
    if course := session.scalar(select(Course).filter_by(join_code=code)):
        return Welcome(course, None)
    raise NotFound(
        "This link has been used, closed or has expired. If you have joined already, log in "
        "and look under Courses. If not, ask your instructor for another."
    )


def join(database: Database, account: Account, code: str, name: str) -> str:
    """The course's id."""
    with database.writing() as session:
        return _join(session, account, code, name).course_id


def sign_up_and_join(
    app: Context, code: str, name: str, email: str, password: str, address: str
) -> tuple[Account, str]:
    """A link lets its holder make an account, even where sign-up is closed."""
    password_hash = passwords.chosen(app.throttle, password, address)
    with app.database.writing() as session:
        welcome(session, code)
        account = directory.register(session, email, password_hash)
        return account, _join(session, account, code, name).course_id


def _join(session: Session, account: Account, code: str, name: str) -> Member:
    link = welcome(session, code)
    members.guard_archive(session, link.course)
    own = select(Member).filter_by(course_id=link.course.id, account_id=account.id)
    member = session.scalar(own)
    if link.place:
        return _claim(session, account, link.place, member)
    if member and member.removed:
        raise Forbidden("You were removed from this course. An instructor can put you back.")
    if not member:
        check_room(session, link.course, 1)
        member = _unlisted(link.course, account, name)
        session.add(member)
        session.flush()
    return member


def unclaim(database: Database, by: Account, course_id: str, member_id: str) -> MemberOut:
    """For when the wrong person used an invitation. They are removed, and keep their work."""
    with database.writing() as session:
        members.place_in(session, by, course_id, "manage members")
        place = members.member_of(session, course_id, member_id)
        if place.role != "student" or not place.listed or not place.account_id:
            raise Conflict("Only a student's place on the roster, once claimed, can be freed.")
        account = session.get_one(Account, place.account_id)
        with retiming_members(session, course_id, [place]):
            place.account_id = None
            session.flush()
            session.add(stranger := _unlisted(place.course, account, "", removed=True))
            put_in(stranger, sections_of(place))  # so that their work is no later than it was
            session.flush()
            session.execute(
                update(Override).filter_by(member_id=place.id).values(member_id=stranger.id)
            )
        return MemberOut.model_validate(place)


def look_alikes(session: Session, course_id: str) -> dict[Member, Member]:
    """Those who joined by link, with the unclaimed place that has the address that they typed."""
    students = members.students(session, course_id)
    places = {m.email: m for m in students if m.status == "invited" and m.email}
    return {m: places[m.email] for m in students if not m.listed and m.email in places}


def vouch(
    database: Database, by: Account, course_id: str, member_ids: Collection[str]
) -> list[MemberOut]:
    """An instructor's word that these look-alikes are who they say, in place of invitations."""
    with database.writing() as session:
        members.place_in(session, by, course_id, "manage members")
        pairs = {
            m: place for m, place in look_alikes(session, course_id).items() if m.id in member_ids
        }
        with retiming_members(session, course_id, [*pairs, *pairs.values()]):
            for place, member in {place: member for member, place in pairs.items()}.items():
                absorb(session, place, member)
        return list(map(MemberOut.model_validate, pairs.values()))


def _unlisted(course: Course, account: Account, name: str, *, removed: bool = False) -> Member:
    return Member(
        course=course,
        account_id=account.id,
        name=name or account.name or account.label,
        email=account.email,
        listed=False,
        removed=removed,
    )


def _claim(session: Session, account: Account, place: Member, earlier: Member | None) -> Member:
    """Someone who joined by the open link first, or was removed, brings their work along."""
    if not earlier:
        place.account_id = account.id
    elif earlier.status in ("joined", "removed") and (
        place.role == "student" or not has_marks(session, earlier)
    ):
        with retiming_members(session, place.course_id, [place, earlier]):
            absorb(session, place, earlier)
    else:
        raise Conflict(
            f"{account.label} already has another place in this course. If this invitation is "
            "yours, log out and use it with another address."
        )
    members.revoke_invitations(session, place)
    return place


def absorb(session: Session, place: Member, earlier: Member) -> None:
    place.extra_time = max(place.extra_time, earlier.extra_time)
    if place.role == earlier.role == "student" and not place.in_sections:
        put_in(place, sections_of(earlier))
    for kind in (Extension, AddedTime):
        granted = session.scalars(select(kind.assignment_id).filter_by(member_id=place.id)).all()
        twice = delete(kind).where(kind.assignment_id.in_(granted))
        session.execute(twice.filter_by(member_id=earlier.id))
    for table in (Extension, AddedTime, Override):
        session.execute(update(table).filter_by(member_id=earlier.id).values(member_id=place.id))
    session.delete(earlier)
    session.flush()
    place.account_id = earlier.account_id
    members.revoke_invitations(session, place)


def has_marks(session: Session, member: Member) -> bool:
    work = select(Attempt.id).filter_by(account_id=member.account_id).join(Assignment)
    given = select(Override.id).filter_by(member_id=member.id)
    return bool(session.scalar(work.filter_by(course_id=member.course_id)) or session.scalar(given))
