"""A sitting as it stands, and how it ends."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Select, bindparam, exists, func, select
from sqlalchemy.orm import Session, defer, lazyload

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Forbidden, NotFound
from gradrill.work.attempts.drafts import hand_in, settle_held, with_held_text
from gradrill.work.context import WorkContext
from gradrill.work.exams.review import MarkedPart, marked_parts
from gradrill.work.marks import ledger
from gradrill.work.marks.standing import Mark, marks_of
from gradrill.work.marks.tally import Tally, tallies
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.models.outages import SERVED_UNTIL
from gradrill.work.rules.disclosure import Disclosure, Embargo
from gradrill.work.rules.places import student_at
from gradrill_graders.reports import Grade

Status = Literal["running", "grading", "finished"]

_BATCH = 20  # exams closed in one transaction, during which, on SQLite, others' writes must wait
_EXAMS = select(Exam).where(Exam.id.in_(bindparam("ids")))
_RUNNING = Disclosure(*["There are no marks or solutions until the exam has ended."] * 2)
_INTERRUPTED = Disclosure(*["An outage interrupted this sitting. Your instructor will decide."] * 2)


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
        sent, disclosure = self.submission, self.disclosure
        return disclosure.grade_of(sent) if sent and not disclosure.no_marks else None

    @property
    def has_fault(self) -> bool:
        return bool(self.tally.faulty) and not self.mark.overridden

    @property
    def awaits(self) -> bool:
        """A person, who has yet to mark some of it."""
        is_shown = not self.disclosure.no_marks and not self.mark.overridden
        return is_shown and self.tally.unsettled == "marking"

    @property
    def out_of(self) -> float:
        """A fault of ours costs no marks, so its question is left out. So is a part that awaits."""
        marks = 0 if self.has_fault else self.attempt.marks or 0
        if not self.awaits or not self.grade:
            return marks
        worth = {part.id: part.marks for part in self.attempt.variant.parts}
        marked = sum(worth[part.id] for part in self.grade.parts if part.verdict != "awaiting")
        return marks * marked / sum(worth.values())

    @property
    def parts(self) -> list[MarkedPart]:
        return marked_parts(self.attempt, None if self.has_fault else self.grade)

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
        awaits_staff = self.exam.assignment_id and self.awaits
        return earned / out_of if marked and not self.withheld and not awaits_staff else None

    @property
    def awaits(self) -> bool:
        return self.override is None and any(question.awaits for question in self.questions)

    @property
    def withheld(self) -> str:
        """Why it has no score to show, if that is so."""
        return max(question.disclosure.no_marks for question in self.questions)

    @property
    def is_all_withheld(self) -> bool:
        """Then, once it has been handed in, there is no marking to wait for."""
        return self.exam.closed and all(q.disclosure.no_marks for q in self.questions)

    @property
    def with_late_text(self) -> list[int]:
        """The numbers of the questions in which some answer came after the end."""
        numbered = enumerate(self.questions, 1)
        return [n for n, q in numbered if q.attempt.late_drafts and any(p.late for p in q.parts)]

    def require_solutions(self) -> None:
        if all(reasons := [question.disclosure.no_solutions for question in self.questions]):
            raise Forbidden(reasons[0])

    @property
    def by_topic(self) -> dict[str, tuple[float, float]]:
        topics = defaultdict(list)
        for question in self.questions:
            if not question.disclosure.no_marks and question.out_of:
                topics[question.attempt.version.info.topic].append(question)
        return {topic: _total(questions) for topic, questions in topics.items()}


def _total(questions: Sequence[Question]) -> tuple[float, float]:
    return sum(q.earned for q in questions), sum(q.out_of for q in questions)


def exams_of(account: Account) -> Select[Exam]:
    return select(Exam).filter_by(account_id=account.id).order_by(Exam.started_at.desc())


def mocks_of(account: Account) -> Select[Exam]:
    return exams_of(account).where(
        exists().where(Attempt.exam_id == Exam.id, Attempt.kind == "mock")
    )


def own_exam(session: Session, account: Account, id: str) -> Exam:
    return own_exams(session, [(account.id, id)])[0]


def own_exams(session: Session, asked: Sequence[tuple[str, str]]) -> list[Exam]:
    """Each is asked for by an account's id and its own."""
    stored = session.scalars(_EXAMS, {"ids": [id for _, id in asked]})
    found = {(exam.account_id, exam.id): exam for exam in stored}
    if not found.keys() >= set(asked):
        raise NotFound("You have no exam with that id.")
    return [found[pair] for pair in asked]


def sittings(session: Session, exams: Sequence[Exam], *, in_full: bool = True) -> list[Sitting]:
    """Unless wanted `in_full`, questions and answers are read only when they are asked for."""
    papers = defaultdict(list)
    texts = () if in_full else (Attempt.variant, Attempt.draft, Attempt.late_drafts)
    for attempt in session.scalars(_questions_of(exams).options(*map(defer, texts))):
        papers[attempt.exam_id].append(attempt)
    ended = [attempt for exam in exams if exam.closed for attempt in papers[exam.id]]
    found = tallies(session, ended, in_full=in_full)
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
        why = _INTERRUPTED if exam.interrupted else _RUNNING
        return Sitting(exam, [Question(attempt, Tally(), why, Mark()) for attempt in paper])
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
    """If it is due, it is handed in now."""
    with app.database.reading() as session:
        exam = own_exam(session, account, id)
        if exam.closed or exam.seconds_left or not _is_due(session, exam):
            return sittings(session, [exam])[0]
    with app.database.writing(account.id) as session:
        close(session, session.scalars(select(Exam).filter_by(id=id).where(due())).all())
    app.grading.grade_pending()
    return sitting_of(app, account, id)


def finish(app: WorkContext, account: Account, id: str, at: datetime) -> None:
    """Ends it, if time has not. Doing so again tries again whatever a fault left unmarked."""
    with app.database.writing(account.id) as session:
        if (exam := own_exam(session, account, id)).closed:
            ledger.retry_faults(session, session.scalars(_questions_of([exam])).all())
        else:
            stop(exam, at)
            close(session, [exam] if _is_due(session, exam) else [])
    app.grading.grade_pending()


def note_handed_over(database: Database, account: Account, id: str) -> None:
    with database.writing(account.id) as session:
        exam = own_exam(session, account, id)
        exam.handed_over = exam.interrupted


def can_mark_held(session: Session, exam: Exam) -> bool:
    """A mock counts for nothing, so its student decides whether text that came late is marked."""
    is_mock = exam.closed and not exam.assignment_id and not exam.on_paper
    return is_mock and bool(session.scalar(select(with_held_text([exam.id]).exists())))


def mark_held(app: WorkContext, account: Account, id: str) -> None:
    with app.database.writing(account.id) as session:
        if not can_mark_held(session, exam := own_exam(session, account, id)):
            raise Conflict("Only the late text of a mock exam that has ended can be marked.")
        settle_held(session, [exam.id], counts=True)
        close(session, [exam])
    app.grading.grade_pending()


def end_interruption(session: Session, exams: Sequence[Exam], *, with_held: bool) -> None:
    settle_held(session, [exam.id for exam in exams], counts=with_held)
    for exam in exams:
        exam.interrupted_at, exam.stopped, exam.ends_at = None, True, min(exam.ends_at, now())


def carry_on(session: Session, ends: Mapping[Exam, datetime]) -> None:
    """Each runs until its new end. What an outage kept from the server becomes its draft."""
    settle_held(session, [exam.id for exam in ends if exam.interrupted], counts=True)
    settle_held(session, [exam.id for exam in ends], counts=False)
    for exam, end in ends.items():
        exam.ends_at, exam.reopened = end, True
        exam.closed, exam.stopped, exam.interrupted_at = False, False, None


def close_due(database: Database, after: timedelta = timedelta()) -> bool:
    """Hands in every exam that ended at least that long ago, and says whether there was any."""
    was_any = False
    while True:
        with database.reading() as session:
            # At random, so that several processes share the work.
            some = select(Exam.id, Exam.account_id).where(due()).order_by(func.random())
            some = some.where(~Exam.ends_at.between(now() - after, now()))
            if not (owners := dict(session.execute(some.limit(_BATCH)).all())):
                return was_any
        with database.writing(*owners.values()) as session:
            close(session, session.scalars(select(Exam).where(Exam.id.in_(owners), due())).all())
        was_any = True


def close(session: Session, exams: Sequence[Exam]) -> None:
    drafts = _questions_of(exams).options(defer(Attempt.variant), lazyload("*"))
    hand_in(session, session.scalars(drafts).all())
    for exam in exams:
        exam.closed = True


def due() -> ColumnElement[bool]:
    """For credit, it must be known that the server was serving when the time ran out."""
    is_sure = Exam.assignment_id.is_(None) | (Exam.ends_at <= SERVED_UNTIL)
    ran_out = (Exam.ends_at <= now()) & Exam.interrupted_at.is_(None) & is_sure
    return ~Exam.closed & (Exam.stopped | ran_out)


def _is_due(session: Session, exam: Exam) -> bool:
    return bool(session.scalar(select(Exam.id).filter_by(id=exam.id).where(due())))


def stop(exam: Exam, at: datetime) -> None:
    if not exam.has_ended and at < exam.ends_at:
        exam.stopped, exam.ends_at = True, at


def _questions_of(exams: Sequence[Exam]) -> Select[Attempt]:
    query = select(Attempt).where(Attempt.exam_id.in_([exam.id for exam in exams]))
    return query.order_by(Attempt.place)
