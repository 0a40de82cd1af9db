"""Marked work as a student sees it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session, defer

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.fields import Out
from gradrill.courses.models import Member
from gradrill.work.attempts.finding import attempts_in, trial_attempts
from gradrill.work.attempts.homework import mark_for, trial_terms
from gradrill.work.attempts.parts import has_unsent_answer
from gradrill.work.marks.standing import Mark, MarkOut, Marks, marks_of, total
from gradrill.work.marks.tally import tallies
from gradrill.work.models.assignments import Assignment, Kind
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.rules.disclosure import Embargo
from gradrill.work.rules.terms import Terms, terms_for

Status = Literal["upcoming", "open", "started", "finished", "missed"]


class WorkQuestion(BaseModel):
    attempt: str
    title: str
    out_of: int
    mark: MarkOut | None
    tries_used: int | None = Field(description="In homework.")
    unsent: bool = Field(description="In open homework: something is typed but not submitted.")


class Adjustment(Out):
    place: int | None = Field(description="The question's number, or None for the whole.")
    points: float | None = Field(description="None takes back the override before.")
    out_of: float = Field(description="What it was out of then. The mark keeps that share.")
    reason: str
    at: datetime


class WorkOut(Out):
    """Its times are your own, with your section's dates, any extension and extra time."""

    id: str
    kind: Kind
    title: str
    instructions: str = Field(description="In Markdown.")
    status: Status
    opens_at: datetime
    closes_at: datetime
    late_until: datetime | None
    late_credit: float
    time_limit_seconds: int | None
    needs_code: bool = Field(description="Whether you must give its access code to start.")
    tries: int | None
    retry_penalty: float
    out_of: int
    mark: MarkOut | None = Field(description="None while it is withheld.")
    withheld: str = Field(description="Why, if it is.")
    overrides: list[Adjustment]
    exam: str | None = Field(description="Your sitting, once you have started.")
    questions: list[WorkQuestion] = Field(description="Once you have started.")

    @classmethod
    def of(cls, session: Session, assignment: Assignment, member: Member) -> "WorkOut":
        own = attempts_in(assignment, member.account_id).options(defer(Attempt.variant))
        attempts, terms = session.scalars(own).all(), terms_for(session, assignment, member)
        slugs = {attempt.version.slug for attempt in attempts}
        withheld = (
            Embargo(session, member.account_id or "").on_assignment(assignment, slugs).no_marks
        )
        marks = None if withheld else marks_of(session, assignment, member)
        return cls._of(session, assignment, terms, attempts, marks, withheld)

    @classmethod
    def on_trial(cls, session: Session, assignment: Assignment, account: Account) -> "WorkOut":
        """As a student would see it, but open whatever the date, and with its marks shown."""
        attempts = session.scalars(trial_attempts(assignment, account)).all()
        each = {attempt.place or 0: mark_for(session, attempt) for attempt in attempts}
        unsettled = max((m.unsettled for m in each.values() if m.unsettled), default=None)
        marks = Marks(Mark(total(list(each.values())), unsettled), each, [])
        is_sitting = any(attempt.exam and not attempt.exam.closed for attempt in attempts)
        shown = None if is_sitting else marks
        work = cls._of(session, assignment, trial_terms(assignment), attempts, shown, "")
        work.status, work.needs_code = work.status if attempts else "open", False
        return work

    @classmethod
    def _of(
        cls,
        session: Session,
        assignment: Assignment,
        terms: Terms,
        attempts: Sequence[Attempt],
        marks: Marks | None,
        withheld: str,
    ) -> "WorkOut":
        exam = attempts[0].exam if attempts else None
        found = tallies(session, [] if exam else attempts)
        is_open_homework = not exam and now() < terms.ends_at
        return cls.taking(
            assignment,
            status=_status(terms, exam, is_started=bool(attempts)),
            opens_at=terms.opens_at,
            closes_at=terms.closes_at,
            late_until=terms.ends_at if terms.ends_at > terms.closes_at else None,
            time_limit_seconds=terms.time_limit_seconds,
            needs_code=bool(assignment.access_code) and not attempts,
            mark=marks.whole if marks else None,
            withheld=withheld,
            overrides=list(map(Adjustment.model_validate, marks.overrides if marks else [])),
            exam=exam.id if exam else None,
            questions=[
                WorkQuestion(
                    attempt=attempt.id,
                    title=attempt.version.info.title,
                    out_of=attempt.marks or 0,
                    mark=marks.questions[place] if marks else None,
                    tries_used=None if exam else found[attempt].tries,
                    unsent=is_open_homework and has_unsent_answer(attempt, found[attempt].last),
                )
                for place, attempt in enumerate(attempts, 1)
            ],
        )


def _status(terms: Terms, exam: Exam | None, *, is_started: bool) -> Status:
    is_over = not exam.seconds_left if exam else now() >= terms.ends_at
    if is_started:
        return "finished" if is_over else "started"
    return "missed" if is_over else "upcoming" if now() < terms.opens_at else "open"
