"""What a link on the platform opens, and the column of marks that goes with it.

A link asks for `course`, `practice`, `practice:SLUG` or `assignment:ID`. Copying a course copies
its links as they are, so the course is always the launch's context, and never what a link says.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import NotFound
from gradrill.catalogue.models import Problem, Version
from gradrill.courses.models import Course
from gradrill.lms.messages import Message
from gradrill.lms.models import Column, Connection, Link, Registration
from gradrill.work.enrolment.settings import offered
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course
from gradrill.work.rules.visibility import published


@dataclass(frozen=True)
class Target:
    opens: str
    title: str
    path: str
    assignment: Assignment | None = None


@dataclass(frozen=True)
class Targets:
    """All that an instructor may choose."""

    course: Course
    assignments: Sequence[Assignment]
    problems: Sequence[Version]

    @classmethod
    def of(cls, session: Session, account: Account, course: Course) -> "Targets":
        work = of_course(course.id).options(selectinload(Assignment.problems))
        for_all = (Problem.audience == "everyone") | Version.slug.in_(offered(session, course))
        problems = session.scalars(published(account).where(for_all)).all()
        return cls(course, session.scalars(work).all(), problems)


def target(session: Session, account: Account, course: Course, opens: str) -> Target | None:
    """None unless it is something of this course's."""
    match opens.split(":"):
        case ["course"]:
            return Target(opens, course.title, f"/courses/{course.id}")
        case ["practice"]:
            return Target(opens, "Practice", "/problems")
        case ["practice", slug]:
            if version := session.scalar(published(account).where(Version.slug == slug)):
                return Target(opens, version.info.title, f"/problems/{slug}")
        case ["assignment", id]:
            if work := session.scalar(of_course(course.id).filter_by(id=id)):
                return Target(opens, work.title, f"/assignments/{id}", work)
    return None


def chosen(session: Session, account: Account, course: Course, opens: str) -> Target:
    if not (found := target(session, account, course, opens)):
        raise NotFound("That is not in this course any more. Choose something else.")
    return found


def opened(
    session: Session, account: Account, connection: Connection, message: Message
) -> Target | None:
    """None if staff must choose: it is from another course, or takes marks but names no work."""
    link = session.get(Link, (connection.id, message.link or ""))
    opens = link.opens if link and link.asked == message.asked else message.asked
    opens = opens or ("" if message.column_url and message.link else "course")
    return target(session, account, connection.course, opens)


def note_services(connection: Connection, registration: Registration, message: Message) -> None:
    """An address is good only under its own registration, so one that has a roster is kept to."""
    if connection.registration_id != registration.id:
        if connection.registration_id and connection.roster_url:
            return
        connection.registration_id = registration.id
        connection.roster_url = connection.columns_url = None
    if message.roster_url and message.roster_url != connection.roster_url:
        connection.roster_url, connection.read_due = message.roster_url, now()
    connection.columns_url = message.columns_url or connection.columns_url


def note_column(
    session: Session, connection: Connection, registration: Registration, url: str, to: Target
) -> Column:
    where = {"connection_id": connection.id, "url": url}
    column = session.scalar(select(Column).filter_by(**where)) or Column(**where)
    column.registration_id = registration.id
    column.assignment_id = to.assignment.id if to.assignment else None
    session.add(column)
    return column
