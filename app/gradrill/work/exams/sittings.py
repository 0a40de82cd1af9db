"""A sitting as it stands, and how it ends."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, defer, lazyload

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Forbidden, NotFound
from gradrill.work.attempts.drafts import hand_in
from gradrill.work.context import WorkContext
from gradrill.work.marks import ledger
from gradrill.work.marks.standing import Mark, marks_of
from gradrill.work.marks.tally import Tally, tallies
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.rules.disclosure import Disclosure, Embargo
from gradrill.work.rules.places import student_at
from gradrill_graders.reports import Grade

Status = Literal["running", "grading", "finished"]

_BATCH = 20  # exams closed in one transaction, during which others' writes must wait
_RUNNING = Disclosure(*["There are no marks or solutions until the exam has ended."] * 2)


@dataclass(frozen=True)
class Question:
    attempt: Attempt
    tally: Tally
    disclosure: Disclosure
    mark: Mark  # with no points while it is withheld

    @property
    def submission(self) -> Submission | None:
        return self.tally.last

    @property
    def grade(self) -> Grade | None:
        """None while it is withheld."""
        return self.submission.grade if self.submission and not self.disclosure.no_marks else None

    @property
    def has_fault(self) -> bool:
        return bool(self.tally.faulty) and not self.mark.overridden

    @property
    def out_of(self) -> int:
        """A fault of ours costs no marks, so its question is left out."""
        return 0 if self.has_fault else self.attempt.marks or 0

    @property
    def earned(self) -> float:
        return self.mark.points or 0


@dataclass(frozen=True)
class Sitting:
    exam: Exam
    questions: list[Question]
    override: float | None = None  # of the whole mark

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
        earned, out_of = _total(self.questions)
        if self.override is not None:
            earned, out_of = self.override, sum(q.attempt.marks or 0 for q in self.questions)
        marked = self.status == "finished" and out_of and not self.exam.on_paper
        return earned / out_of if marked and not self.withheld else None

    @property
    def withheld(self) -> str:
        """Why it has no score to show, if that is so."""
        return max(question.disclosure.no_marks for question in self.questions)

    @property
    def is_all_withheld(self) -> bool:
        """Then, once it has been handed in, there is no marking to wait for."""
        return self.exam.closed and all(q.disclosure.no_marks for q in self.questions)

    def require_solutions(self) -> None:
        if all(reasons := [question.disclosure.no_solutions for question in self.questions]):
            raise Forbidden(reasons[0])

    @property
    def by_topic(self) -> dict[str, tuple[float, int]]:
        topics = defaultdict(list)
        for question in self.questions:
            if not question.disclosure.no_marks:
                topics[question.attempt.version.info.topic].append(question)
        return {topic: _total(questions) for topic, questions in topics.items()}


def _total(questions: Sequence[Question]) -> tuple[float, int]:
    return sum(q.earned for q in questions), sum(q.out_of for q in questions)


def exams_of(account: Account) -> Select[Exam]:
    return select(Exam).filter_by(account_id=account.id).order_by(Exam.started_at.desc())


def own_exam(session: Session, account: Account, id: str) -> Exam:
    if not (exam := session.get(Exam, id)) or exam.account_id != account.id:
        raise NotFound("You have no exam with that id.")
    return exam


def draft_revisions(session: Session, exam: Exam) -> dict[str, int]:
    query = select(Attempt.id, Attempt.draft_revision).filter_by(exam_id=exam.id)
    return dict(session.execute(query).all())


def sittings(session: Session, exams: Sequence[Exam]) -> list[Sitting]:
    papers = defaultdict(list)
    for attempt in session.scalars(_questions_of(exams)):
        papers[attempt.exam_id].append(attempt)
    ended = [attempt for exam in exams if exam.closed for attempt in papers[exam.id]]
    found = tallies(session, ended, in_full=True)
    embargoes = {exam.account_id: Embargo(session, exam.account_id) for exam in exams}
    return [
        _sitting(session, exam, papers[exam.id], found, embargoes[exam.account_id])
        for exam in exams
    ]


def _sitting(
    session: Session,
    exam: Exam,
    paper: list[Attempt],
    found: dict[Attempt, Tally],
    embargo: Embargo,
) -> Sitting:
    if not exam.closed:
        return Sitting(exam, [Question(attempt, Tally(), _RUNNING, Mark()) for attempt in paper])
    disclosures = {attempt: embargo.on(attempt) for attempt in paper}
    shown = [attempt for attempt in paper if not disclosures[attempt].no_marks]
    marks = {a.place or 0: Mark(found[a].best * (a.marks or 0)) for a in shown}
    whole = None
    if shown and (assignment := shown[0].assignment):  # the gradebook's marks, with its overrides
        standing = marks_of(session, assignment, student_at(session, shown[0]))
        marks = {place: standing.questions[place] for place in marks}
        whole = standing.whole.points if None in standing.overridden else None
    questions = [
        Question(a, found[a], disclosures[a], marks.get(a.place or 0, Mark())) for a in paper
    ]
    return Sitting(exam, questions, whole)


def sitting_of(app: WorkContext, account: Account, id: str) -> Sitting:
    """If its time is up, it is handed in now."""
    with app.database.reading() as session:
        (found,) = sittings(session, [own_exam(session, account, id)])
    if found.exam.closed or found.exam.seconds_left:
        return found
    finish(app, account, id, now())
    return sitting_of(app, account, id)


def finish(app: WorkContext, account: Account, id: str, at: datetime) -> None:
    """Ends it, if time has not. Doing so again tries again whatever a fault left unmarked."""
    with app.database.writing(account.id) as session:
        if (exam := own_exam(session, account, id)).closed:
            ledger.retry_faults(session, session.scalars(_questions_of([exam])).all())
        else:
            close(session, [exam])
            exam.ends_at = min(exam.ends_at, at)
    app.grading.grade_pending()


def stop_clock(database: Database, account: Account, id: str, at: datetime) -> None:
    """The least that ends it, for when a whole class does so at once. The rest soon follows."""
    with database.writing(account.id) as session:
        exam = own_exam(session, account, id)
        exam.ends_at = min(exam.ends_at, at)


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
            close(session, exams)


def close(session: Session, exams: Sequence[Exam]) -> None:
    drafts = _questions_of(exams).options(defer(Attempt.variant), lazyload("*"))
    hand_in(session, session.scalars(drafts).all())
    for exam in exams:
        exam.closed = True


def _questions_of(exams: Sequence[Exam]) -> Select[Attempt]:
    query = select(Attempt).where(Attempt.exam_id.in_([exam.id for exam in exams]))
    return query.order_by(Attempt.place)
