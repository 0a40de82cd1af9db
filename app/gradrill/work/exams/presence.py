"""Who is sitting an exam just now, and whose browser is in touch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field
from sqlalchemy import Row, update
from sqlalchemy.orm import Session

from gradrill.base.database import Database, now
from gradrill.base.errors import Invalid
from gradrill.courses.models import Member
from gradrill.courses.views import View
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.exams import Exam

# In the order in which they need the staff's attention.
State = Literal["offline", "interrupted", "sitting", "not_started", "finished"]

PAGE = 1000
OFFLINE_AFTER = timedelta(minutes=1)
# A browser asks the time every 15 s. Noting each request would slow the class's saves.
_NOTED_EVERY = timedelta(seconds=25)
_SHOWN = Exam.started_at, Exam.ends_at, Exam.saved_at, Exam.seen_at
_ENDINGS = Exam.closed, Exam.stopped, Exam.interrupted_at


@dataclass(frozen=True)
class Sitter:
    member: str
    name: str
    state: State
    started_at: datetime | None
    ends_at: datetime | None
    saved_at: datetime | None
    seen_at: datetime | None


class LiveView(BaseModel):
    at: datetime
    counts: dict[State, int]
    students: list[Sitter] = Field(description=f"{PAGE:,} to a page, with those offline first.")
    has_more: bool

    @classmethod
    def of(cls, session: Session, assignment: Assignment, view: View, page: int = 1) -> "LiveView":
        if assignment.kind != "exam":
            raise Invalid("Only an exam has a live view.")
        theirs = (Exam.account_id == Member.account_id) & (Exam.assignment_id == assignment.id)
        query = view.students.with_only_columns(Member.id, Member.name, *_SHOWN, *_ENDINGS)
        rows, at = session.execute(query.outerjoin(Exam, theirs)), now()
        everyone = [Sitter(row[0], row[1], _state(row, at), *row[2:6]) for row in rows]
        order = get_args(State)
        everyone.sort(key=lambda sitter: (order.index(sitter.state), sitter.name.casefold()))
        counts = Counter(sitter.state for sitter in everyone)
        return cls(
            at=at,
            counts={state: counts[state] for state in order},
            students=everyone[PAGE * (page - 1) : PAGE * page],
            has_more=len(everyone) > PAGE * page,
        )


def _state(row: Row[*tuple[Any, ...]], at: datetime) -> State:
    if not row.started_at:
        return "not_started"
    if row.interrupted_at:
        return "interrupted"
    if row.closed or row.stopped or row.ends_at <= at:
        return "finished"
    return "offline" if at - (row.seen_at or row.started_at) > OFFLINE_AFTER else "sitting"


def is_seen_anew(exam: Exam) -> bool:
    """Whether it is time to note that its browser is in touch. A save says so too."""
    last = exam.seen_at or exam.started_at
    return bool(exam.assignment_id and exam.seconds_left) and abs(now() - last) > _NOTED_EVERY


def note_seen(database: Database, exams: Sequence[Exam]) -> list[None]:
    with database.writing(*(exam.account_id for exam in exams)) as session:
        seen = update(Exam).where(Exam.id.in_([exam.id for exam in exams]))
        session.connection().execute(seen.values(seen_at=now()))
    return [None] * len(exams)
