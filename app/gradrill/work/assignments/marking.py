"""All that one student did in one assignment, and what their instructors can do about its marks."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Invalid
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.courses.views import View
from gradrill.work.assignments.schemas import OverrideIn
from gradrill.work.assignments.timing import reopening_notice
from gradrill.work.attempts.finding import attempts_in
from gradrill.work.context import WorkContext
from gradrill.work.marks import ledger
from gradrill.work.marks.by_hand import hand_marks
from gradrill.work.marks.schemes import Scheme, scheme_of
from gradrill.work.marks.standing import Marks, marks_of
from gradrill.work.marks.tally import histories
from gradrill.work.models.assignments import Assignment, Extension
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.models.marks import HandMark, Override, Result
from gradrill.work.rules.places import student_for, view_for
from gradrill.work.rules.terms import Terms, terms_for

_AFTER_A_FAULT = "A fault of ours had left it unmarked."


@dataclass(frozen=True)
class Script:
    viewer: Member
    assignment: Assignment
    member: Member
    terms: Terms
    extension: Extension | None
    marks: Marks
    work: dict[Attempt, list[Submission]]  # oldest first
    hand_marks: dict[Attempt, Sequence[HandMark]]

    @property
    def exam(self) -> Exam | None:
        return next((attempt.exam for attempt in self.work), None)

    @property
    def reopening_notice(self) -> str:
        return reopening_notice(self.assignment, self.exam) if self.exam else ""

    def scheme(self, attempt: Attempt, part: str) -> Scheme:
        """As the course had amended it for the answers that it marked."""
        bases = [
            mark.basis for mark in self.hand_marks[attempt] if mark.part == part and mark.basis
        ]
        return scheme_of(attempt.variant, part, bases[0].amendments if bases else ())

    def latest(self, attempt: Attempt) -> set[Submission]:
        """The last submission of each part."""
        every = [part.id for part in attempt.variant.parts]
        return set({id: sent for sent in self.work[attempt] for id in sent.parts or every}.values())


def script_of(session: Session, account: Account, id: str, member_id: str) -> Script:
    assignment, member = student_for(session, account, id, member_id, "mark")
    attempts = session.scalars(attempts_in(assignment, member.account_id)).all()
    return Script(
        members.place_in(session, account, assignment.course_id, "mark"),
        assignment,
        member,
        terms_for(session, assignment, member),
        session.get(Extension, (assignment.id, member.id)),
        marks_of(session, assignment, member),
        histories(session, attempts, in_full=True),
        {attempt: hand_marks(session, attempt) for attempt in attempts},
    )


def override(database: Database, by: Account, id: str, member_id: str, given: OverrideIn) -> None:
    with database.writing() as session:
        assignment, member = student_for(session, by, id, member_id, "mark")
        worth: dict[int | None, int] = {None: assignment.out_of}
        worth.update(assignment.marks.items())
        if given.place not in worth:
            raise Invalid(f"The questions are numbered from 1 to {len(assignment.marks)}.")
        if given.points is not None and not 0 <= given.points <= worth[given.place]:
            raise Invalid(f"Give a mark from 0 to {worth[given.place]}.")
        for place in _places_changed(given, marks_of(session, assignment, member).overridden):
            made = Override(
                place=place,
                points=given.points,
                out_of=worth[place],
                reason=given.reason,
                by_id=by.id,
            )
            ledger.add_override(session, assignment, member, made)


def _places_changed(given: OverrideIn, overridden: set[int | None]) -> list[int | None]:
    if given.place is not None and None in overridden:
        raise Conflict(
            "The whole mark is overridden, so this would not count. Take that back first."
        )
    if given.points is not None:
        return [given.place]
    # To put the whole back to what was earned, every question's override must go too.
    places = overridden if given.place is None else overridden & {given.place}
    if not places:
        raise Conflict("That mark is not overridden, so there is nothing to take back.")
    return sorted(places, key=lambda place: place or 0)


def count_faults(session: Session, assignment: Assignment, view: View) -> int:
    return len(session.scalars(_faulty(assignment, view)).all())


def mark_faults_again(app: WorkContext, account: Account, id: str) -> int:
    """Says how many answers go back into the queue. That uses no try."""
    with app.database.writing() as session:
        faulty = _faulty(*view_for(session, account, id))
        attempts = session.scalars(select(Attempt).where(Attempt.id.in_(faulty))).all()
        count = ledger.retry_faults(session, attempts, _AFTER_A_FAULT)
    app.grading.grade_pending()
    return count


def _faulty(assignment: Assignment, view: View) -> Select[str]:
    query = select(Result.attempt_id).filter_by(assignment_id=assignment.id, unsettled="fault")
    return query.where(view.has(Result.account_id))
