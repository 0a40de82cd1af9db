"""Refuses a form that would overwrite something which has changed since its page was read.

Edits are numbered, whether a form or the API makes them, and a page knows the latest number at
the time that it was read. Each field keeps only the number of its last edit, and never a value.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from textwrap import shorten
from zoneinfo import ZoneInfo

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from gradrill.accounts.models import Account, Provider
from gradrill.base.changes import Change, Values, track
from gradrill.base.database import Base
from gradrill.base.digests import digest_of
from gradrill.base.errors import Outdated
from gradrill.base.times import with_zone
from gradrill.courses.models import Course, Member, PracticeProblem, Section, SectionMember
from gradrill.reports.planner.models import Goal
from gradrill.work.models.assignments import Assignment, Extension, SectionDates, SetProblem
from gradrill.work.models.marks import HandMark, Override
from gradrill_graders.verdicts import percent

_BATCH = 5000  # subjects in one statement
_LISTED = 8
_QUOTED = 300  # characters of a value


class Edit(Base):
    __tablename__ = "edits"

    subject: Mapped[str] = mapped_column(primary_key=True)  # a digest of the row's key and field
    number: Mapped[int] = mapped_column(index=True)


@dataclass(frozen=True)
class Edited:
    """A kind of row that people edit. Its fields are edited one by one, unless it is `whole`."""

    key: Sequence[str]
    name: Callable[[Values], str]
    whole: bool = False
    ignoring: Collection[str] = ()  # what follows from other things


EDITED: dict[type[Base], Edited] = {
    Account: Edited(
        ["id"],
        lambda row: row["email"] or row["name"] or "the account",
        ignoring={"email", "name", "password_hash", "signed_up"},
    ),
    Provider: Edited(["id"], lambda row: row["name"], ignoring={"client_secret", "endpoints"}),
    Course: Edited(["id"], lambda row: "the course"),
    Member: Edited(
        ["id"],
        lambda row: row["name"] or row["email"] or "a member",
        ignoring={"account_id", "identifiers", "listed", "mail_due", "mail_outcome"},
    ),
    Section: Edited(["id"], lambda row: "the section"),
    SectionMember: Edited(
        ["member_id", "section_id"], lambda row: "who is in a section", whole=True
    ),
    SectionDates: Edited(
        ["assignment_id", "section_id"], lambda row: "a section's dates", whole=True
    ),
    PracticeProblem: Edited(
        ["course_id", "slug"], lambda row: f"the offer of {row['slug']} for practice", whole=True
    ),
    Assignment: Edited(["id"], lambda row: "the assignment", ignoring={"over_at"}),
    SetProblem: Edited(
        ["assignment_id", "place", "slug"],
        lambda row: f"question {row['place']} ({row['slug']})",
        whole=True,
        ignoring={"version_id"},
    ),
    Extension: Edited(["assignment_id", "member_id"], lambda row: "the extension", whole=True),
    Override: Edited(
        ["assignment_id", "member_id", "place"],
        lambda row: f"the mark for question {row['place']}" if row["place"] else "the whole mark",
        whole=True,
    ),
    HandMark: Edited(
        ["attempt_id", "part", "digest"],
        lambda row: f"the mark for part {row['part']}",
        whole=True,
        ignoring={"at", "by_id", "how"},
    ),
    Goal: Edited(
        ["account_id"], lambda row: "your goal", ignoring={"chosen", "planned_for", "picks"}
    ),
}
track(*EDITED)

# In the words of the forms, where a column's own name will not do.
_FIELDS = {
    "opens_at": "opening time",
    "closes_at": "closing time",
    "late_until": "end of late work",
    "late_credit": "worth of late work",
    "time_limit_seconds": "time limit",
    "show_marks": "release of marks",
    "show_solutions": "release of solutions",
    "extra_time": "time in exams",
    "join_code": "join link",
    "is_owner": "ownership",
    "removed": "removal",
}
_RELEASES = {"immediately": "at once", "after_close": "once it has closed for everyone"}


_LATEST = select(func.max(Edit.number))


def latest(session: Session) -> int:
    return session.connection().scalar(_LATEST) or 0


def record(
    session: Session, changes: Sequence[Change], seen: int | None, own: Collection[int]
) -> int | None:
    """The number of this edit, if it is one. `seen` is the form's number, and None for a script.

    `own` has the numbers of the same request's earlier edits.
    """
    edited = {subject: (change, field) for change in changes for subject, field in _of(change)}
    if not edited:
        return None
    number, subjects, missed = latest(session) + 1, list(edited), set[str]()
    for start in range(0, len(subjects), _BATCH):
        earlier = delete(Edit).where(Edit.subject.in_(subjects[start : start + _BATCH]))
        for subject, last in session.connection().execute(earlier.returning(*Edit.__table__.c)):
            if seen is not None and last > seen and last not in own:
                missed.add(subject)
    if missed:
        told = [_told(session, *edited[subject]) for subject in subjects if subject in missed]
        more = f" There are {len(told) - _LISTED} more changes." if len(told) > _LISTED else ""
        raise Outdated(
            "Nothing was saved, because this has changed since you opened the page. "
            f"{' '.join(told[:_LISTED])}{more} Check what you typed, and send it again.",
            seen=number - 1,
        )
    rows = [{"subject": subject, "number": number} for subject in subjects]
    session.connection().execute(insert(Edit), rows)
    return number


def _of(change: Change) -> Iterator[tuple[str, str]]:
    """The subject and field of each edit in it. A whole row has no field."""
    if not (kind := EDITED.get(change.model)):
        return
    is_update = bool(change.before and change.after)
    fields = [
        name
        for name in change.row
        if name not in kind.ignoring
        and (not is_update or change.before[name] != change.after[name])
    ]
    key = change.model.__tablename__, *(change.row[name] for name in kind.key)
    if kind.whole and fields:
        yield digest_of(repr(key)), ""
    elif is_update:
        yield from ((digest_of(repr((*key, name))), name) for name in fields)


def _told(session: Session, change: Change, field: str) -> str:
    kind, zone = EDITED[change.model], _zone(session, change.row)
    name = kind.name(change.before or change.after)
    if field:
        what = f"The {_FIELDS.get(field, field.replace('_', ' '))} of {name}"
        if field == "join_code":
            return f"{what} has changed."
        stored, sent = (_shown(field, row[field], zone) for row in (change.before, change.after))
        return f"{what} is now {stored}, and this form would make it {sent}."
    values = ", ".join(
        f"{_FIELDS.get(column, column)}: {_shown(column, value, zone)}"
        for column, value in change.before.items()
        if column not in (*kind.key, *kind.ignoring) and value is not None
    )
    return f"Someone has changed {name}{f', which now has {values}' if values else ''}."


def _zone(session: Session, row: Values) -> ZoneInfo:
    if "assignment_id" in row and (assignment := session.get(Assignment, row["assignment_id"])):
        return assignment.course.zone
    course = session.get(Course, row["course_id"]) if "course_id" in row else None
    return course.zone if course else ZoneInfo(str(UTC))


def _shown(field: str, value: object, zone: ZoneInfo) -> str:
    match field, value:
        case _, None | "" | []:
            return "empty"
        case _, datetime() as moment:
            return with_zone(moment, zone)
        case _, bool():
            return "on" if value else "off"
        case "show_marks" | "show_solutions", str(release):
            return f"“{_RELEASES.get(release, release)}”"
        case "retry_penalty" | "late_credit" | "score", float(share) | int(share):
            return percent(share)
        case "time_limit_seconds", int(seconds):
            return f"{seconds / 60:g} minutes"
        case _, float(number) | int(number):
            return f"{number:g}"
        case _, list(items):
            return ", ".join(map(str, items))
    return f"“{shorten(str(value), _QUOTED, placeholder='…')}”"
