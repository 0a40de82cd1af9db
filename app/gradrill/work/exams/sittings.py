from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session, lazyload, load_only

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import NotFound
from gradrill.catalogue.models import Version
from gradrill.work.attempts.finding import hand_in
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.rules.disclosure import Disclosure, Embargo
from gradrill_graders.reports import Grade, Variant

Status = Literal["running", "grading", "finished"]

_BATCH = 20  # exams closed in one transaction, during which others' writes must wait
_RUNNING = Disclosure(*["There are no marks or solutions until the exam has ended."] * 2)

# Built once, since a whole class asks at the same moment.
_OWN = select(Exam).filter_by(id=bindparam("id"), account_id=bindparam("account"))
_AMONG = Attempt.exam_id.in_(bindparam("ids"))
_QUESTIONS = select(Attempt).where(_AMONG).order_by(Attempt.place)
_DRAFTS = _QUESTIONS.options(load_only(Attempt.draft, Attempt.draft_revision), lazyload("*"))
_GIVEN = select(Submission).join(Attempt).where(_AMONG).order_by(Submission.received_at)


@dataclass(frozen=True)
class Question:
    attempt: Attempt
    submission: Submission | None  # the last, if it was answered
    disclosure: Disclosure

    @property
    def grade(self) -> Grade | None:
        """None while it is withheld."""
        return self.submission.grade if self.submission and not self.disclosure.no_marks else None

    @property
    def has_fault(self) -> bool:
        return bool((s := self.submission) and s.grade and s.grade.verdict == "fault")

    @property
    def out_of(self) -> int:
        """A fault of ours costs no marks, so its question is left out."""
        return 0 if self.has_fault else self.attempt.marks or 0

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
        return earned / out_of if marked and not self.withheld else None

    @property
    def withheld(self) -> str:
        """Why it has no score to show, if that is so."""
        return max(question.disclosure.no_marks for question in self.questions)

    @property
    def by_topic(self) -> dict[str, tuple[float, int]]:
        topics = defaultdict(list)
        for question in self.questions:
            if not question.disclosure.no_marks:
                topics[question.attempt.version.info.topic].append(question)
        return {topic: total(questions) for topic, questions in topics.items()}


def total(questions: Sequence[Question]) -> tuple[float, int]:
    return sum(q.earned for q in questions), sum(q.out_of for q in questions)


def exams_of(account: Account) -> Select[Exam]:
    return select(Exam).filter_by(account_id=account.id).order_by(Exam.started_at.desc())


def own_exam(session: Session, account: Account, id: str) -> Exam:
    if not (exam := session.scalar(_OWN, {"id": id, "account": account.id})):
        raise NotFound("You have no exam with that id.")
    return exam


def set_paper(
    session: Session,
    account: Account,
    versions: Sequence[Version],
    variants: Sequence[Variant],
    marks: Iterable[int],
    exam: Exam | None,
    assignment_id: str | None = None,
) -> list[Attempt]:
    paper = [
        Attempt(
            account_id=account.id,
            version_id=version.id,
            variant=variant,
            exam=exam,
            assignment_id=assignment_id,
            place=place,
            marks=worth,
            noted=bool(exam),  # there is nothing to take in until it ends
        )
        for place, (version, variant, worth) in enumerate(
            zip(versions, variants, marks, strict=True), 1
        )
    ]
    session.add_all(paper)
    return paper


def sittings(session: Session, exams: Sequence[Exam]) -> list[Sitting]:
    among = {"ids": [exam.id for exam in exams]}
    last = {}
    if any(exam.closed for exam in exams):
        last = {s.attempt_id: s for s in session.scalars(_GIVEN, among).unique()}
    questions = defaultdict(list)
    embargoes = {exam.account_id: Embargo(session, exam.account_id) for exam in exams}
    for attempt in session.scalars(_QUESTIONS, among).all():
        assert attempt.exam
        disclosure = embargoes[attempt.account_id].on(attempt) if attempt.exam.closed else _RUNNING
        questions[attempt.exam_id].append(Question(attempt, last.get(attempt.id), disclosure))
    return [Sitting(exam, questions[exam.id]) for exam in exams]


def finish(session: Session, exam: Exam, at: datetime) -> None:
    """Ends it, if time has not. Doing so again tries again whatever a fault left unmarked."""
    if not exam.closed:
        _close(session, [exam])
        exam.ends_at = min(exam.ends_at, at)
        return
    for question in sittings(session, [exam])[0].questions:
        if question.submission and question.has_fault:
            question.submission.queue_again()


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
            _close(session, exams)


def _close(session: Session, exams: Sequence[Exam]) -> None:
    hand_in(session, session.scalars(_DRAFTS, {"ids": [exam.id for exam in exams]}).all())
    for exam in exams:
        exam.closed = True
