"""Gives the platform's people their places in a course, within the caller's transaction."""

from contextlib import suppress

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Conflict, Forbidden
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.lms.messages import Someone
from gradrill.lms.models import Connection, Seat
from gradrill.work.assignments.timing import retiming_members
from gradrill.work.enrolment import joining, roster


def seat_of(session: Session, connection: Connection, subject: str) -> Seat | None:
    return session.scalar(select(Seat).filter_by(connection_id=connection.id, subject=subject))


def unseated(connection: Connection) -> Select[Member]:
    seated = select(Seat.member_id).filter_by(connection_id=connection.id)
    return select(Member).filter_by(course_id=connection.course_id).where(Member.id.not_in(seated))


def awaiting(places: list[Member], person: Someone) -> Member | None:
    """Of those with their address, the one that an instructor listed for them, if it is empty.

    A place that has been claimed has work in it, so an address alone never earns that.
    """
    empty = [place for place in places if not place.account_id and place.role == person.role]
    return empty[0] if len(empty) == 1 else None


def new_place(connection: Connection, person: Someone) -> Member:
    name = person.full_name or person.email or f"Unnamed {person.subject[:8]}"
    return Member(course_id=connection.course_id, role=person.role, name=name, identifiers={})


def take_seat(session: Session, connection: Connection, person: Someone, by: Account) -> Member:
    """For someone who has just launched."""
    own = session.scalar(select(Member).filter_by(course_id=connection.course_id, account_id=by.id))
    seat = seat_of(session, connection, person.subject)
    if not (own and seat and seat.member is own):
        members.guard_archive(session, connection.course)
        seat = _seat(session, connection, person, by, seat, own)
    if not connection.course.archived:
        follow(session, seat, person)
        seat.launched_at = now()
    if seat.member.removed:
        raise Forbidden("You were removed from this course. An instructor can put you back.")
    return seat.member


def follow(session: Session, seat: Seat, person: Someone) -> None:
    """What staff have changed here stands, until the platform changes its own mind."""
    member, name = seat.member, person.full_name
    if name and name != member.name:
        member.identifiers, member.name = members.identifiers_under(member, name), name
    if not member.listed or not member.email:
        member.email = person.email or member.email
    member.listed = True
    if seat.has_left:
        seat.has_left = member.removed = False
    if person.role and person.role != seat.role:
        with suppress(Conflict):  # an owner stays one, and a student with marks stays a student
            if person.role != member.role:
                roster.change_role(session, member, person.role)
            seat.role = person.role


def _seat(
    session: Session,
    connection: Connection,
    person: Someone,
    account: Account,
    seat: Seat | None,
    own: Member | None,
) -> Seat:
    if seat and seat.member.account_id:
        raise Conflict(
            "Your place in this course belongs to another Gradrill account. Ask your instructor "
            "to free it, on the roster."
        )
    has_left = bool(own and _vacate(session, own))
    if not seat:
        place = own or _place_for(session, connection, person)
        seat = Seat(connection_id=connection.id, subject=person.subject, member=place)
        seat.has_left = has_left
        session.add(seat)
    elif own:
        _merge(session, seat, own)
    seat.member.account_id = account.id
    session.flush()
    members.revoke_invitations(session, seat.member)
    return seat


def _vacate(session: Session, own: Member) -> bool:
    """As when Canvas has merged two users. Two who are both there cannot share one's marks."""
    if not (former := session.scalar(select(Seat).filter_by(member_id=own.id))):
        return False
    if not own.removed:
        raise Conflict(
            f"That account is {own.name}'s in this course, who is another user of the platform. "
            "If you are both, ask your instructor to read the roster again."
        )
    session.delete(former)
    session.flush()
    return former.has_left


def _place_for(session: Session, connection: Connection, person: Someone) -> Member:
    alike = session.scalars(unseated(connection).where(Member.email == person.email))
    if place := awaiting(list(alike), person):
        return place
    members.check_room(session, connection.course, 1)
    return new_place(connection, person)


def _merge(session: Session, seat: Seat, own: Member) -> None:
    """The roster made a second place for someone whom it had no way to recognise."""
    spare = seat.member
    if spare.role == own.role == "student":
        if own.listed:
            spare.name, spare.email, spare.identifiers = own.name, own.email, own.identifiers
        with retiming_members(session, own.course_id, [spare, own]):
            joining.absorb(session, spare, own)
    else:
        seat.member, seat.role = own, None
        members.remove(session, spare, own)
