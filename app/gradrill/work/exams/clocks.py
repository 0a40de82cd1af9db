"""What a browser asks of a sitting's clock. A whole class asks at once, so each takes a batch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.base.database import Database
from gradrill.work.exams.announcements import AnnouncementOut, announced
from gradrill.work.exams.sittings import due, own_exams, stop
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.rules.disclosure import Embargo


@dataclass(frozen=True)
class Asked:
    account_id: str
    exam_id: str
    at: datetime


@dataclass(frozen=True)
class Clock:
    exam: Exam
    revisions: dict[str, int]  # of each draft, by attempt
    announced: list[AnnouncementOut]
    withheld: str  # why it has no marks to show, once it has ended for certain
    is_unsure: bool  # whether its time ran out in an outage, which the next heartbeat will tell


def read(database: Database, batch: Sequence[Asked]) -> list[Clock]:
    with database.reading() as session:
        exams, revisions = _exams(session, batch), defaultdict[str | None, dict[str, int]](dict)
        drafts = select(Attempt.exam_id, Attempt.id, Attempt.draft_revision)
        theirs = Attempt.exam_id.in_([exam.id for exam in exams])
        for exam_id, id, revision in session.execute(drafts.where(theirs)):
            revisions[exam_id][id] = revision
        news = {id: announced(session, id) for id in {exam.assignment_id for exam in exams}}
        return [
            Clock(exam, revisions[exam.id], news[exam.assignment_id], *ending)
            for exam, ending in zip(exams, _endings(session, exams), strict=True)
        ]


def stop_all(database: Database, batch: Sequence[Asked]) -> list[str]:
    """The least that ends them, as the rest soon follows. Gives each one's `withheld`."""
    with database.writing(*(asked.account_id for asked in batch)) as session:
        exams = _exams(session, batch)
        for exam, asked in zip(exams, batch, strict=True):
            stop(exam, asked.at)
        return [withheld for withheld, _ in _endings(session, exams)]


def _exams(session: Session, batch: Sequence[Asked]) -> list[Exam]:
    return own_exams(session, [(asked.account_id, asked.exam_id) for asked in batch])


def _endings(session: Session, exams: Sequence[Exam]) -> list[tuple[str, bool]]:
    """Each one's `withheld` and `is_unsure`."""

    @cache
    def no_marks(assignment_id: str | None) -> str:
        """With no problem named, it is the same for the whole class."""
        embargo, work = Embargo(session, ""), session.get(Assignment, assignment_id)
        return embargo.on_assignment(work, set()).no_marks if work else ""

    over = [e for e in exams if e.assignment_id and not e.seconds_left and not e.interrupted]
    if unsure := {exam.id for exam in over if not exam.has_ended}:
        ended = select(Exam.id).where(Exam.id.in_(unsure), Exam.closed | due())
        unsure -= set(session.scalars(ended))
    withheld = {e: no_marks(e.assignment_id) for e in over if e.id not in unsure}
    return [(withheld.get(exam, ""), exam.id in unsure) for exam in exams]
