"""Reads a course's roster from the platform, and finds the columns that nobody has launched."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from gradrill.accounts.models import Identity
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict
from gradrill.courses import members
from gradrill.courses.models import Course, Member
from gradrill.lms import seating
from gradrill.lms.messages import Listed
from gradrill.lms.models import Column, Connection, Seat
from gradrill.lms.services import Failure, Refused, Tokens, services_of
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.exams import Exam
from gradrill.work.rules.visibility import keep_versions

_EVERY, _RETRY = timedelta(hours=1), timedelta(minutes=5)


def read_next(database: Database, tokens: Tokens) -> None:
    """Of the course that has been due for longest."""
    began = now()
    due = select(Connection).join(Course).where(Connection.read_due <= began, ~Course.archived)
    with database.reading() as session:
        if not (connection := session.scalar(due.order_by(Connection.read_due).limit(1))):
            return
        registration = connection.registration
    with database.writing() as session:  # first, so that no fault can make this one hog the queue
        if stored := session.get(Connection, connection.id):
            stored.read_due = began + _RETRY
    columns, people, failure = None, None, None
    if registration:
        with services_of(database, registration, tokens) as services:
            with suppress(Failure):  # a launch finds a column too
                columns = (
                    services.columns(connection.columns_url) if connection.columns_url else None
                )
            try:
                if connection.roster_url:
                    people = _people(services.roster(connection.roster_url))
            except Failure as error:
                failure = error
    with database.writing() as session:
        if not (stored := session.get(Connection, connection.id)) or stored.course.archived:
            return
        if columns is not None and stored.registration_id == connection.registration_id:
            _find_columns(session, stored, columns)
        if failure:
            stored.read_at, stored.read_outcome = now(), f"Nothing was changed. {failure}"
        elif people is not None:
            stored.read_at, stored.read_outcome = now(), _follow(session, stored, people, began)
        may_pass = failure and not isinstance(failure, Refused)
        if not may_pass and stored.read_due == began + _RETRY:  # nobody has asked meanwhile
            stored.read_due = began + _EVERY


def _people(rows: list[dict[str, Any]]) -> dict[str, Listed]:
    """By subject. Someone with two roles may have two rows."""
    try:
        listed = TypeAdapter(list[Listed]).validate_python(rows)
    except ValidationError:
        raise Refused("The platform's roster could not be read.") from None
    people: dict[str, Listed] = {}
    for person in listed:
        if person.status in ("Active", "") and not person.is_test_user:
            people.setdefault(
                person.subject, person.model_copy(update={"roles": []})
            ).roles += person.roles
    people = {subject: person for subject, person in people.items() if person.role}
    # As when a term has ended. Its gradebook must not be emptied.
    if not any(person.role == "student" for person in people.values()):
        raise Refused("The platform lists no students.")
    return people


def _follow(
    session: Session, connection: Connection, people: Mapping[str, Listed], began: datetime
) -> str:
    query = select(Seat).filter_by(connection_id=connection.id).options(joinedload(Seat.member))
    seats = {seat.subject: seat for seat in session.scalars(query)}
    newcomers = [person for subject, person in people.items() if subject not in seats]
    places = _places(session, connection, newcomers)
    added = sum(not place.id for place in places.values())
    try:
        members.check_room(session, connection.course, added)
    except Conflict as refusal:
        return f"Nothing was changed. {refusal}"
    for subject, place in places.items():
        seats[subject] = Seat(connection_id=connection.id, subject=subject, member=place)
        session.add(seats[subject])
    sittings = select(Exam.account_id).filter_by(closed=False).join(Assignment)
    sitting = set(session.scalars(sittings.filter_by(course_id=connection.course_id)))
    removed = 0
    for subject, seat in seats.items():
        member = seat.member
        if seat.launched_at and seat.launched_at > began:  # which is later news than the roster
            continue
        if subject in people:
            seating.follow(session, seat, people[subject])
        elif not (
            seat.has_left or member.removed or member.is_owner or member.account_id in sitting
        ):
            if member.can("set work"):
                keep_versions(session, connection.course_id)
            members.remove(session, member, member)
            seat.has_left, removed = True, removed + 1
    return f"It lists {len(people):,} in all: {added:,} added, {removed:,} removed."


def _places(
    session: Session, connection: Connection, newcomers: Sequence[Listed]
) -> dict[str, Member]:
    """By subject. Whoever may be a member who has an account gets none until they launch."""
    if not newcomers:
        return {}
    unseated, by_email = seating.unseated(connection), defaultdict(list)
    for member in session.scalars(unseated.where(Member.email.is_not(None))):
        by_email[member.email].append(member)
    known = unseated.add_columns(Identity.subject).join(
        Identity,
        (Identity.account_id == Member.account_id) & (Identity.issuer == connection.platform.realm),
    )
    by_subject = {subject: member for member, subject in session.execute(known)}
    sharing, places = Counter(person.email for person in newcomers), {}
    for person in newcomers:
        alike = by_email[person.email] if sharing[person.email] == 1 else []
        place = by_subject.get(person.subject) or seating.awaiting(alike, person)
        if place or not any(member.account_id for member in alike):
            places[person.subject] = place or seating.new_place(connection, person)
    # An account may have two subjects, but a place has one seat.
    return {subject: place for place, subject in {v: k for k, v in places.items()}.items()}


def _find_columns(session: Session, connection: Connection, listed: list[dict[str, Any]]) -> None:
    works = set(session.scalars(select(Assignment.id).filter_by(course_id=connection.course_id)))
    theirs = {str(row.get("id")): str(row.get("resourceId")) for row in listed}
    for column in session.scalars(select(Column).filter_by(connection_id=connection.id)).all():
        is_listed = theirs.pop(column.url, None) is not None
        if (
            column.stopped
            and not is_listed
            and column.registration_id == connection.registration_id
        ):
            session.delete(column)
    where = {"connection_id": connection.id, "registration_id": connection.registration_id}
    session.add_all(
        Column(url=url, assignment_id=id, **where)
        for url, id in theirs.items()
        if id in works and len(url) <= 600
    )
