from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.attempts.models import Attempt, Submission
from gradrill.attempts.service import hand_in
from gradrill.database import Database, now
from gradrill.errors import NotFound
from gradrill.exams.models import Exam
from gradrill_graders.reports import Grade

Status = Literal["running", "grading", "finished"]

_BATCH = 20  # exams closed in one transaction, during which others' writes must wait


@dataclass(frozen=True)
class Question:
    attempt: Attempt
    submission: Submission | None  # the last, if it was answered

    @property
    def grade(self) -> Grade | None:
        return self.submission.grade if self.submission else None

    @property
    def out_of(self) -> int:
        """A fault of ours costs no marks, so its question is left out."""
        return 0 if self.grade and self.grade.verdict == "fault" else self.attempt.marks or 0

    @property
    def earned(self) -> float:
        return self.out_of * self.grade.score if self.grade else 0


@dataclass(frozen=True)
class Sitting:
    exam: Exam
    questions: list[Question]

    @property
    def status(self) -> Status:
        if not self.exam.closed:
            return "running" if self.exam.seconds_left else "grading"
        return "grading" if self.pending else "finished"

    @property
    def pending(self) -> list[Submission]:
        return [q.submission for q in self.questions if q.submission and q.submission.pending]

    @property
    def score(self) -> float | None:
        earned, out_of = total(self.questions)
        marked = self.status == "finished" and out_of and not self.exam.on_paper
        return earned / out_of if marked else None

    @property
    def by_topic(self) -> dict[str, tuple[float, int]]:
        topics = defaultdict(list)
        for question in self.questions:
            topics[question.attempt.version.info.topic].append(question)
        return {topic: total(questions) for topic, questions in topics.items()}


def total(questions: Sequence[Question]) -> tuple[float, int]:
    return sum(q.earned for q in questions), sum(q.out_of for q in questions)


def exams_of(account: Account) -> Select[Exam]:
    return select(Exam).filter_by(account_id=account.id).order_by(Exam.started_at.desc())


def own_exam(session: Session, account: Account, id: str) -> Exam:
    if not (exam := session.scalar(exams_of(account).filter_by(id=id))):
        raise NotFound("You have no exam with that id.")
    return exam


def sittings(session: Session, exams: Sequence[Exam]) -> list[Sitting]:
    among = Attempt.exam_id.in_([exam.id for exam in exams])
    given = select(Submission).join(Attempt).where(among).order_by(Submission.received_at)
    last = {submission.attempt_id: submission for submission in session.scalars(given).unique()}
    questions = defaultdict(list)
    for attempt in session.scalars(select(Attempt).where(among).order_by(Attempt.place)):
        questions[attempt.exam_id].append(Question(attempt, last.get(attempt.id)))
    return [Sitting(exam, questions[exam.id]) for exam in exams]


def finish(session: Session, exam: Exam, at: datetime) -> None:
    """Ends it, if time has not. Doing so again tries again whatever a fault left unmarked."""
    if not exam.closed:
        exam.ends_at = min(exam.ends_at, at)
        _close(session, exam)
    for question in sittings(session, [exam])[0].questions:
        if question.submission and question.grade and question.grade.verdict == "fault":
            question.submission.pending = True


def close_due(database: Database) -> bool:
    """Hands in every exam whose time is up, and says whether there was any."""
    due = select(Exam).filter_by(closed=False).where(Exam.ends_at <= now()).limit(_BATCH)
    with database.reading() as session:
        if not session.scalar(due):
            return False
    while True:
        with database.writing() as session:
            if not (exams := session.scalars(due).all()):
                return True
            for exam in exams:
                _close(session, exam)


def _close(session: Session, exam: Exam) -> None:
    exam.closed = True
    for attempt in session.scalars(select(Attempt).filter_by(exam_id=exam.id)).all():
        hand_in(session, attempt)
