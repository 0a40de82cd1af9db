"""What marked work keeps from a student, for now. Whatever shows a mark or a key asks here."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.catalogue.models import Version
from gradrill.work.models.assignments import Assignment, Release
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.rules.places import places_of
from gradrill.work.rules.terms import terms_for
from gradrill_graders.verdicts import TAKEN


@dataclass(frozen=True)
class Disclosure:
    """Why its marks, and why its solutions, are withheld. Empty if they are not."""

    no_marks: str = ""
    no_solutions: str = ""

    def hides(self, submission: Submission) -> bool:
        """That an answer could not be read, or not be marked, gives nothing away."""
        return bool(self.no_marks and submission.grade and submission.grade.verdict in TAKEN)


FULL = Disclosure()
_OPEN = (Assignment.opens_at <= bindparam("now")) & (Assignment.over_at > bindparam("now"))
_UNDER_WAY = places_of(bindparam("account")).where(_OPEN).filter_by(role="student", removed=False)


class Embargo:
    """On one student, as things stand. It is good for the length of its session."""

    def __init__(self, session: Session, account_id: str) -> None:
        self._session, self._account_id = session, account_id

    def on(self, attempt: Attempt) -> Disclosure:
        slug = attempt.version.slug
        if attempt.assignment:
            return self.on_assignment(attempt.assignment, {slug})
        because = _because([assignment for assignment, slugs in self._open if slug in slugs])
        return Disclosure(because, because)

    def on_assignment(self, assignment: Assignment, slugs: set[str]) -> Disclosure:
        marks = _until_released(assignment, assignment.show_marks, "Marks")
        solutions = _until_released(assignment, assignment.show_solutions, "Solutions")
        if marks:
            return Disclosure(marks, solutions or marks)
        others = [other for other, held in self._open if other is not assignment and held & slugs]
        # Two pieces of homework may share a problem, but neither may be of help in an exam.
        exams = [other for other in others if other.kind == "exam"]
        return Disclosure(_because(exams), solutions or _because(others))

    @cached_property
    def _open(self) -> list[tuple[Assignment, set[str]]]:
        """An exam counts only while it is being sat, or this would say what is in it."""
        found = []
        asked = {"account": self._account_id, "now": now()}
        for assignment, member in self._session.execute(_UNDER_WAY, asked).all():
            if assignment.kind == "exam":
                found.append((assignment, self._being_sat(assignment)))
            elif now() < terms_for(self._session, assignment, member).ends_at:
                found.append((assignment, {problem.slug for problem in assignment.problems}))
        return found

    def _being_sat(self, assignment: Assignment) -> set[str]:
        own = select(Version.slug).join(Attempt)
        own = own.filter_by(assignment_id=assignment.id, account_id=self._account_id)
        return set(self._session.scalars(own.join(Exam).where(Exam.ends_at > now())))


def disclosure_of(session: Session, attempt: Attempt) -> Disclosure:
    return Embargo(session, attempt.account_id).on(attempt)


def is_released(assignment: Assignment, release: Release) -> bool:
    return release == "immediately" or (release == "after_close" and now() >= assignment.over_at)


def _until_released(assignment: Assignment, release: Release, what: str) -> str:
    if is_released(assignment, release):
        return ""
    if release == "withheld":
        return f"{what} are withheld until your instructor releases them."
    return f"{what} are withheld until “{assignment.title}” has closed for everyone."


def _because(assignments: list[Assignment]) -> str:
    return "".join(
        f"This problem is in “{assignment.title}”, so its verdicts and solutions are withheld "
        "elsewhere until that ends."
        for assignment in assignments[:1]
    )
