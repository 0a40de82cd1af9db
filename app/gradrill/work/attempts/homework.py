"""The rules on sending an answer to homework."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from gradrill.base.errors import Conflict
from gradrill.base.times import with_zone
from gradrill.work.marks.tally import tally_of
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.rules.places import student_at
from gradrill.work.rules.terms import Terms, terms_for


@dataclass(frozen=True)
class Allowance:
    """Where a student stands on one question. None of it depends on whether they were right."""

    assignment: Assignment
    terms: Terms
    tried: set[str]  # digests of the answers that have used a try, or yet may
    shut: str  # why no answer is taken, if none is
    is_late: bool

    @property
    def tries_left(self) -> int | None:
        limit = self.assignment.tries
        return None if limit is None else max(limit - len(self.tried), 0)

    @property
    def next_try_worth(self) -> float:
        worth = self.assignment.worth_of_try(len(self.tried) + 1)
        return worth * self.assignment.late_credit if self.is_late else worth

    def admit(self, digest: str) -> None:
        if self.shut:
            raise Conflict(self.shut)
        if self.tries_left == 0 and digest not in self.tried:
            raise Conflict(f"You have no tries left at this question, of {self.assignment.tries}.")


def allowance(session: Session, attempt: Attempt, at: datetime) -> Allowance:
    assignment = session.get_one(Assignment, attempt.assignment_id)
    member = student_at(session, attempt)
    terms, zone = terms_for(session, assignment, member), assignment.course.zone
    shut = ""
    if not member.can("do work"):
        shut = "You are no longer in this course."
    elif attempt.gave_up_at:
        shut = "You have seen the solution, so this question takes no more answers."
    elif at < assignment.opens_at:
        shut = f"This homework opens on {with_zone(assignment.opens_at, zone)}."
    elif at >= terms.ends_at:
        shut = f"This homework closed on {with_zone(terms.ends_at, zone)}."
    found = tally_of(session, attempt)
    return Allowance(assignment, terms, found.tried | found.pending, shut, at >= terms.closes_at)
