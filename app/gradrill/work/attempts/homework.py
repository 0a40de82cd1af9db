"""The rules on sending an answer to homework."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.base.errors import Conflict, NotFound
from gradrill.base.times import with_zone
from gradrill.work.marks.standing import Mark, marks_of
from gradrill.work.marks.tally import Tries, points, tally_of
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.rules.places import student_at
from gradrill.work.rules.terms import Terms, terms_for


@dataclass(frozen=True)
class Allowance:
    """Where a student stands on one question. None of it depends on whether they were right."""

    assignment: Assignment
    terms: Terms
    tried: Tries  # the answers that have used a try, or yet may
    shut: str  # why no answer is taken, if none is
    is_late: bool

    @property
    def is_by_parts(self) -> bool:
        return self.tried.are_by_parts

    def tries_left(self, parts: list[str] | None = None) -> int | None:
        limit = self.assignment.tries
        return None if limit is None else max(limit - self.tried.count(parts), 0)

    def next_try_worth(self, parts: list[str] | None = None) -> float:
        worth = self.assignment.worth_of_try(self.tried.count(parts) + 1)
        return worth * self.assignment.late_credit if self.is_late else worth

    def admit(self, submission: Submission) -> None:
        if self.shut:
            raise Conflict(self.shut)
        if self.tries_left(submission.parts) == 0 and submission.digest not in self.tried.digests:
            at = "a part that you have changed" if submission.parts else "this question"
            raise Conflict(f"You have no tries left at {at}, of {self.assignment.tries}.")


def allowance(session: Session, attempt: Attempt, at: datetime) -> Allowance:
    assignment, terms = terms_of(session, attempt)
    zone, shut = assignment.course.zone, ""
    if attempt.for_credit and not student_at(session, attempt).can("do work"):
        shut = "You are no longer in this course."
    elif attempt.gave_up_at:
        shut = "You have seen the solution, so this question takes no more answers."
    elif attempt.for_credit and at < terms.opens_at:
        shut = f"This homework opens on {with_zone(terms.opens_at, zone)}."
    elif at >= terms.ends_at:
        shut = f"This homework closed on {with_zone(terms.ends_at, zone)}."
    found = tally_of(session, attempt)
    return Allowance(assignment, terms, found.spent, shut, at >= terms.closes_at)


def terms_of(session: Session, attempt: Attempt) -> tuple[Assignment, Terms]:
    if not (assignment := session.get(Assignment, attempt.assignment_id or attempt.trial_of)):
        raise NotFound("The assignment that you were trying has been deleted.")
    if attempt.trial_of:
        return assignment, trial_terms(assignment)
    return assignment, terms_for(session, assignment, student_at(session, attempt))


def trial_terms(assignment: Assignment) -> Terms:
    """Staff can try a paper whatever the date."""
    closes = max(assignment.closes_at, now() + timedelta(days=1))
    return Terms(assignment.opens_at, closes, closes, assignment.time_limit_seconds)


def mark_for(session: Session, attempt: Attempt) -> Mark:
    """As the gradebook has it, or for a trial, as the gradebook would."""
    assignment, terms = terms_of(session, attempt)
    if attempt.for_credit:
        marks = marks_of(session, assignment, student_at(session, attempt))
        return marks.questions[attempt.place or 0]
    found = tally_of(session, attempt)
    earned, _ = points(found.improvements, attempt.marks or 0, assignment, terms)
    return Mark(earned, found.unsettled)
