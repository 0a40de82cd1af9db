"""Sends a column the marks that it is owed, one at a time, since Canvas throttles any faster.

What is about to be sent is stored first. So after a crash or a timeout it is sent again, even if
the mark has gone back meanwhile to what the platform was known to have.
"""

import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.base.database import Database, now
from gradrill.courses import members
from gradrill.lms.comparing import Entry, entries, last_submitted
from gradrill.lms.models import Column, Delivery, Presence, Registration
from gradrill.lms.services import Closed, Failure, Refused, Services, Throttled, Tokens, services_of
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.rules.disclosure import Embargo

_BATCH, _BATCH_SECONDS = 50, 3
_OUTAGE = 3  # failures in a row
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=1), timedelta(minutes=5)
_TICK = timedelta(seconds=1)  # Moodle compares timestamps in whole seconds
_CANVAS = "https://canvas.instructure.com/lti/submission"


@dataclass
class Parcel:
    """One mark on its way."""

    subject: str
    submitted_at: datetime | None
    delivery: Delivery  # a copy, which belongs to no session


def send_some(database: Database, column_id: str, tokens: Tokens) -> bool:
    """Says whether it sent any, and so may have more to send."""
    with database.reading() as session:
        column = session.get(Column, column_id)
        if not column or not column.assignment_id:
            return False
        assignment = session.get_one(Assignment, column.assignment_id)
        found = entries(
            session, assignment, column, members.students(session, assignment.course_id)
        )
        is_paused = (column.registration.paused_until or now()) > now()
        parcels = [] if is_paused else _parcels(session, assignment, column, found)
    _count(database, column, Counter(entry.state for entry in found))
    if not parcels:
        return False
    with database.writing() as session:
        for parcel in parcels:
            stored = session.merge(parcel.delivery)
            if stored.presence == "absent":
                stored.presence = "unknown"
    registration, deadline = column.registration, time.monotonic() + _BATCH_SECONDS
    before = registration.paused_until
    with services_of(database, registration, tokens) as services:
        for parcel in parcels:
            _deliver(services, column, parcel)
            if column.stopped or registration.paused_until != before or time.monotonic() > deadline:
                break
    _record(database, column, parcels)
    return True


def _parcels(
    session: Session, assignment: Assignment, column: Column, found: list[Entry]
) -> list[Parcel]:
    """Those that have failed least go first, so that a few cannot hold up the rest."""

    def tries(entry: Entry) -> int:
        return entry.delivery.tries if entry.delivery and entry.is_same else 0

    def is_due(entry: Entry) -> bool:
        retry_at = entry.delivery.retry_at if entry.delivery and entry.is_same else None
        return entry.state == "waiting" and (not retry_at or retry_at <= now())

    def may_be_seen(entry: Entry) -> bool:
        """A mark would tell someone in an exam whether an answer to the same problem is right."""
        embargo = Embargo(session, entry.member.account_id or "")
        return not embargo.on_assignment(assignment, slugs).no_marks

    slugs = {problem.slug for problem in assignment.problems}
    batch = list(islice(filter(may_be_seen, sorted(filter(is_due, found), key=tries)), _BATCH))
    if not batch:
        return []
    theirs = Attempt.account_id.in_([entry.member.account_id for entry in batch])
    submitted = dict(session.execute(last_submitted(assignment).where(theirs)).all())
    parcels = []
    for entry in batch:
        assert entry.seat
        last, moment = entry.delivery, now()
        presence: Presence = last.presence if last else "absent"
        delivery = Delivery(
            column_id=column.id,
            seat_id=entry.seat.id,
            points=entry.mark.points,
            out_of=assignment.out_of,
            stamp=max(moment, last.stamp + _TICK) if last else moment,
            state="waiting",
            presence=presence,
            trouble=last.trouble if last and entry.is_same else "",
            tries=tries(entry),
            retry_at=None,
        )
        when = submitted.get(entry.member.account_id or "")
        parcels.append(Parcel(entry.seat.subject, when, delivery))
    return parcels


def _deliver(services: Services, column: Column, parcel: Parcel) -> None:
    delivery, registration = parcel.delivery, column.registration
    try:
        if delivery.presence == "unknown":
            delivery.presence = _presence(services, column, parcel.subject)
        services.send(column.url, _score(parcel))
    except Throttled as error:
        registration.failures += 1
        _pause(
            registration, error, timedelta(seconds=error.seconds) or _wait(registration.failures)
        )
        return
    except Closed as error:
        column.stopped = str(error)
    except Refused as error:
        delivery.state, delivery.trouble = "refused", str(error)
    except Failure as error:
        delivery.tries += 1
        delivery.trouble, delivery.retry_at = str(error), now() + _wait(delivery.tries)
        delivery.presence = "unknown" if delivery.presence == "absent" else delivery.presence
        registration.failures += 1
        if registration.failures >= _OUTAGE:
            _pause(registration, error, _wait(registration.failures - _OUTAGE + 1))
        return
    else:
        delivery.state, delivery.presence = "arrived", "present"
        delivery.trouble, delivery.tries = "", 0
    registration.trouble, registration.failures = "", 0


def _presence(services: Services, column: Column, subject: str) -> Presence:
    """A platform that will not say must not stop the mark from going."""
    try:
        return "present" if services.has_result(column.url, subject) else "absent"
    except Throttled:
        raise
    except Failure:
        return "unknown"


def _score(parcel: Parcel) -> dict[str, object]:
    """Never as pending, which would wipe out a mark in Canvas."""
    delivery = parcel.delivery
    score = {"userId": parcel.subject, "timestamp": _written(delivery.stamp)}
    if delivery.points is None:
        blank = {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
        return {**score, **blank, _CANVAS: {"new_submission": False}}
    when = parcel.submitted_at
    return {
        **score,
        "scoreGiven": delivery.points,
        "scoreMaximum": delivery.out_of,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        # Canvas would count each as an attempt, and as made now, which may be late.
        _CANVAS: {"new_submission": bool(when) and delivery.presence == "absent"},
        **({"submission": {"submittedAt": _written(when)}} if when else {}),
    }


def _written(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def _wait(failures: int) -> timedelta:
    return min(_FIRST_WAIT * (1 << min(failures - 1, 20)), _LONGEST_WAIT)


def _pause(registration: Registration, error: Failure, wait: timedelta) -> None:
    registration.trouble, registration.paused_until = str(error), now() + wait


def _record(database: Database, column: Column, parcels: list[Parcel]) -> None:
    """Any of these rows may have been deleted meanwhile."""
    with database.writing() as session:
        seats = Delivery.seat_id.in_([parcel.delivery.seat_id for parcel in parcels])
        stored = session.scalars(select(Delivery).filter_by(column_id=column.id).where(seats)).all()
        kept = {delivery.seat_id for delivery in stored}
        for parcel in parcels:
            if parcel.delivery.seat_id in kept:
                session.merge(parcel.delivery)
        if column.stopped:
            session.execute(update(Column).filter_by(id=column.id).values(stopped=column.stopped))
        health = {
            n: getattr(column.registration, n) for n in ("trouble", "failures", "paused_until")
        }
        session.execute(update(Registration).filter_by(id=column.registration_id).values(health))


def _count(database: Database, column: Column, states: Counter[str]) -> None:
    waiting, failed = states["waiting"], states["refused"]
    if (waiting, failed) != (column.waiting, column.failed):
        since = (column.waiting_since or now()) if waiting else None
        with database.writing() as session:
            counts = {"waiting": waiting, "failed": failed, "waiting_since": since}
            session.execute(update(Column).filter_by(id=column.id).values(counts))
