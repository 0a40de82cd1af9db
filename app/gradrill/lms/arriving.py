"""From a launch to the work. A student is asked nothing, unless they may have an account already.

An instructor's first launch asks which course this is, and a link that has lost its assignment asks
what it should open.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts import directory, identities
from gradrill.accounts.models import Account, Identity
from gradrill.accounts.permissions import require
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Forbidden, Invalid
from gradrill.courses import members
from gradrill.courses.models import Course, Member
from gradrill.lms import launches, links, seating
from gradrill.lms.launches import Arrival
from gradrill.lms.models import Connection, Link
from gradrill.lms.schemas import ConnectionIn


@dataclass(frozen=True)
class Arrived:
    account: Account
    path: str


@dataclass(frozen=True)
class WhichAccount:
    arrival: Arrival
    may_be_new: bool


@dataclass(frozen=True)
class WhichCourse:
    arrival: Arrival
    courses: Sequence[Course]


@dataclass(frozen=True)
class WhichTarget:
    arrival: Arrival
    targets: links.Targets


Question = WhichAccount | WhichCourse | WhichTarget


def arrive(
    database: Database, ticket: str, visitor: Account | None, *, may_relink: bool = True
) -> Arrived | Question:
    """`visitor` is whoever the browser is logged in as, who may be someone else."""
    with database.writing() as session:
        arrival = _admitted(session, ticket)
        message, connection, person = arrival.message, arrival.connection, arrival.person
        account = identities.find(session, person.issuer, person.subject)
        if not account and _may_have_account(session, arrival, visitor):
            return WhichAccount(arrival, may_be_new=not _holder(session, arrival))
        account = identities.account_for(session, person)
        if not connection:
            return WhichCourse(arrival, _connectable(session, account))
        member = seated(session, arrival, connection, account)
        home = Arrived(account, f"/courses/{connection.course_id}")
        if message.is_choosing:  # which goes on in the platform's own window
            return home
        target = links.opened(session, account, connection, message)
        if not target and may_relink and member.can("set work") and not connection.course.archived:
            return WhichTarget(arrival, links.Targets.of(session, account, connection.course))
        if target and message.column_url:
            registration = arrival.launch.registration
            column = links.note_column(
                session, connection, registration, message.column_url, target
            )
            if message.role == "student":  # so it has been published, if that was the trouble
                column.stopped = ""
        arrival.launch.message = None
        return Arrived(account, target.path) if target else home


def seated(session: Session, arrival: Arrival, connection: Connection, account: Account) -> Member:
    member = seating.take_seat(session, connection, arrival.message, account)
    links.note_services(connection, arrival.launch.registration, arrival.message)
    is_instructor = arrival.message.role == member.role == "instructor"
    if is_instructor and connection.platform.appoints and account.role == "student":
        account.role = "instructor"
    return member


def choose_account(database: Database, ticket: str, account: Account | None) -> None:
    """The one that they are logged in to, or with None, a new one."""
    with database.writing() as session:
        arrival = _admitted(session, ticket)
        holder = _holder(session, arrival)
        if holder and (not account or account.id != holder):
            raise Conflict("Your place in this course belongs to another account. Log in to that.")
        if account:
            account = session.get_one(Account, account.id)
            identities.link(session, account, arrival.person)
        else:
            account = identities.account_for(session, arrival.person)
        if arrival.connection:  # so that nothing is linked if they can have no place
            seated(session, arrival, arrival.connection, account)


def connect(database: Database, ticket: str, given: ConnectionIn) -> None:
    with database.writing() as session:
        arrival = _admitted(session, ticket)
        account, message = _account(session, arrival), arrival.message
        if arrival.connection:
            raise Conflict(
                f"It has been connected already, to “{arrival.connection.course.title}”."
            )
        if given.course:
            course = members.course_for(session, account, given.course, "change the course")
            if course not in _connectable(session, account):
                raise Conflict("That course is connected to another already.")
        elif given.title and given.time_zone:
            course = members.found(session, account, given.title, given.time_zone)
        else:
            raise Invalid("A new course needs a title and a time zone.")
        platform = arrival.launch.registration.platform
        connection = Connection(course=course, platform=platform, context=message.context)
        connection.title = message.title or course.title
        session.add(connection)
        session.flush()
        seated(session, arrival, connection, account)


def relink(database: Database, ticket: str, opens: str) -> None:
    with database.writing() as session:
        arrival = _admitted(session, ticket)
        account, message = _account(session, arrival), arrival.message
        if not (connection := arrival.connection) or not message.link:
            raise Conflict(f"This course is not connected to Gradrill. {launches.AGAIN}")
        require(seated(session, arrival, connection, account), "set work")
        members.guard_archive(session, connection.course)
        links.chosen(session, account, connection.course, opens)
        link = Link(
            connection_id=connection.id, link=message.link, asked=message.asked, opens=opens
        )
        session.merge(link)


def _admitted(session: Session, ticket: str) -> Arrival:
    arrival = launches.arrival(session, ticket)
    if not arrival.connection and arrival.message.role != "instructor":
        raise Conflict(
            "This course is not set up in Gradrill yet. Ask your instructor to open this link, "
            "and then try again."
        )
    return arrival


def _account(session: Session, arrival: Arrival) -> Account:
    if not (account := identities.find(session, arrival.person.issuer, arrival.person.subject)):
        raise Forbidden("Say first whether you have an account.")
    return account


def _holder(session: Session, arrival: Arrival) -> str | None:
    """The account that has claimed their place. With a new one, they would have fresh tries."""
    connection, message = arrival.connection, arrival.message
    if not connection:
        return None
    if seat := seating.seat_of(session, connection, message.subject):
        return seat.member.account_id
    listed = seating.unseated(connection).filter_by(role="student", listed=True, removed=False)
    place = session.scalar(listed.filter_by(email=message.email).limit(1))
    return place.account_id if place else None


def _may_have_account(session: Session, arrival: Arrival, visitor: Account | None) -> bool:
    """An address is a reason to ask, and no more than that."""
    email, connection = arrival.message.email, arrival.connection
    if arrival.message.role != "student" or not connection or _holder(session, arrival):
        return True
    known = select(Identity.id).filter_by(issuer=arrival.person.issuer).limit(1)
    # If the platform knows the visitor as someone else, this is a shared computer.
    if visitor and not session.scalar(known.filter_by(account_id=visitor.id)):
        return True
    claimed = select(Member.id).filter_by(course_id=connection.course_id, email=email).limit(1)
    return bool(email) and bool(
        directory.find(session, email)
        or session.scalar(claimed.where(Member.account_id.is_not(None)))
    )


def _connectable(session: Session, account: Account) -> Sequence[Course]:
    theirs = Course.id.in_(members.courses_where(account.id, "change the course"))
    free = select(Course).where(
        theirs, ~Course.archived, Course.id.not_in(select(Connection.course_id))
    )
    return session.scalars(free.order_by(Course.created_at.desc())).all()
