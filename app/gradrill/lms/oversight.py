"""What staff and the administrator see of a connection, and what an instructor can do about it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import NotFound
from gradrill.courses import members
from gradrill.courses.models import Course, Member
from gradrill.courses.views import view_of
from gradrill.lms.comparing import Entry, entries
from gradrill.lms.models import Column, Connection, Delivery, Platform, Seat
from gradrill.lms.schemas import ColumnOut, ConnectionOut, Missing, SentMark
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course

_WHY = {
    "withheld": "Marks have not been released.",
    "unlinked": "The platform has no column for this assignment.",
    "unseated": "They have not opened Gradrill from the platform, so it is not known who they are.",
    "waiting": "It is waiting to be sent.",
    "running": "They are still sitting the exam.",
    "interrupted": "An outage interrupted their sitting, and awaits your decision.",
    "grading": "Their work is being marked.",
    "marking": "Their work awaits staff.",
    "fault": "A fault left their work unmarked.",
}
_OPEN_EDX = (
    "Open edX takes a mark after the component's due date, but leaves it out of its gradebook "
    "unless “Accept grades after due date” is on."
)


@dataclass(frozen=True)
class SendingStatus:
    platforms: int
    waiting: int
    failed: int
    oldest: datetime | None  # of the times since which a column has had marks waiting


def sending_status(session: Session) -> SendingStatus:
    counts = select(
        func.sum(Column.waiting), func.sum(Column.failed), func.min(Column.waiting_since)
    )
    counts = counts.select_from(Column).join(Connection).join(Course).where(~Course.archived)
    waiting, failed, oldest = session.execute(counts.where(Column.assignment_id.is_not(None))).one()
    platforms = session.scalar(select(func.count(Platform.id)))
    return SendingStatus(platforms or 0, waiting or 0, failed or 0, oldest)


def described(session: Session, account: Account, course_id: str) -> ConnectionOut | None:
    view = view_of(session, account, course_id)
    if not (connection := session.scalar(select(Connection).filter_by(course_id=course_id))):
        return None
    students, columns = (
        members.by_name(session.scalars(view.students)),
        defaultdict[str | None, list[Column | None]](list),
    )
    for column in session.scalars(
        select(Column).filter_by(connection_id=connection.id).order_by(Column.url)
    ):
        columns[column.assignment_id].append(column)
    return ConnectionOut(
        platform=connection.platform.name,
        title=connection.title,
        has_roster=bool(connection.roster_url and connection.registration_id),
        is_reading=connection.read_due <= now() and not connection.course.archived,
        read_at=connection.read_at,
        read_outcome=connection.read_outcome,
        columns=[
            _column(work, column, entries(session, work, column, students))
            for work in session.scalars(of_course(course_id)).all()
            for column in columns[work.id] or [None]
        ],
    )


def read_again(database: Database, account: Account, course_id: str) -> None:
    with database.writing() as session:
        members.place_in(session, account, course_id, "manage members")
        _connection(session, course_id).read_due = now()


def send_again(
    database: Database, account: Account, course_id: str, column_id: str, *, everything: bool
) -> None:
    with database.writing() as session:
        members.place_in(session, account, course_id, "set work")
        column = session.get(Column, column_id)
        if not column or column.connection_id != _connection(session, course_id).id:
            raise NotFound("This course has no column with that id.")
        column.stopped, column.registration.paused_until = "", None
        again = update(Delivery).filter_by(column_id=column.id)
        again = again if everything else again.where(Delivery.state != "arrived")
        session.execute(again.values(state="waiting", trouble="", tries=0, retry_at=None))


def disconnect(database: Database, account: Account, course_id: str) -> None:
    """Everyone keeps their place and their work, and the platform the marks that it has."""
    with database.writing() as session:
        members.place_in(session, account, course_id, "change the course", even_if_archived=True)
        session.delete(_connection(session, course_id))


def sent_about(session: Session, account: Account) -> list[SentMark]:
    """For the copy of their data. A mark that has not left here may since have been withheld."""
    query = select(Platform.name, Assignment.title, Delivery).select_from(Delivery)
    query = (
        query.join(Column)
        .join(Assignment)
        .join(Seat, Seat.id == Delivery.seat_id)
        .join(Member, Member.id == Seat.member_id)
    )
    query = query.join(Connection, Connection.id == Seat.connection_id).join(Platform)
    rows = session.execute(
        query.where(Member.account_id == account.id, Delivery.state == "arrived")
    )
    return [
        SentMark(platform=name, assignment=title, points=d.points, out_of=d.out_of, sent_at=d.stamp)
        for name, title, d in rows
    ]


def _connection(session: Session, course_id: str) -> Connection:
    if not (connection := session.scalar(select(Connection).filter_by(course_id=course_id))):
        raise NotFound("This course is not connected to a platform.")
    return connection


def _column(assignment: Assignment, column: Column | None, found: list[Entry]) -> ColumnOut:
    missing = [
        Missing(member=e.member.id, name=e.member.name, state=e.state, why=_why(column, e))
        for e in found
        if e.state != "arrived"
    ]
    return ColumnOut(
        id=column.id if column else None,
        assignment=assignment.id,
        title=assignment.title,
        arrived=len(found) - len(missing),
        missing=missing,
        warning=_OPEN_EDX if column and "/lti_consumer/" in column.url else "",
    )


def _why(column: Column | None, entry: Entry) -> str:
    own = entry.delivery.trouble if entry.delivery and entry.is_same else ""
    if column and entry.state == "refused":
        return column.stopped or own
    if column and entry.state == "waiting" and (trouble := column.registration.trouble or own):
        return f"{trouble} Gradrill keeps trying."
    return _WHY[entry.mark.unsettled or entry.state]
