"""What marked work keeps from a student, for now. Whatever shows a mark or a key asks here."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache, cached_property

from sqlalchemy import bindparam, exists, func, select
from sqlalchemy.orm import Session, object_session

from gradrill.base.database import now
from gradrill.catalogue.models import Version
from gradrill.courses.models import Member
from gradrill.work.models.assignments import Assignment, Release, opened_by
from gradrill.work.models.attempts import Attempt, Owed, Submission
from gradrill.work.models.exams import NOT_ENDED, Exam
from gradrill.work.models.outages import HOLDING, SERVED_UNTIL, Outage
from gradrill.work.rules.places import places_of
from gradrill.work.rules.terms import terms_for
from gradrill_graders.reports import Grade
from gradrill_graders.verdicts import TAKEN


@dataclass(frozen=True)
class Disclosure:
    """Why its marks, and why its solutions, are withheld. Empty if they are not."""

    no_marks: str = ""
    no_solutions: str = ""
    pointing: bool = field(default=True, kw_only=True)  # to the lines of wrong code

    def hides(self, submission: Submission) -> bool:
        """That an answer could not be read, or not be marked, gives nothing away."""
        return bool(self.no_marks and submission.grade and submission.grade.verdict in TAKEN)

    def grade_of(self, submission: Submission) -> Grade | None:
        """As much of it as may be shown."""
        grade = None if self.hides(submission) else submission.grade
        if not grade or self.pointing:
            return grade
        return replace(grade, parts=tuple(replace(part, pointers=()) for part in grade.parts))

    def owed_on(self, submission: Submission) -> Owed | None:
        """What is still to be explained, of that. To wait for any more would give a mark away."""
        is_shown = not self.no_marks and (self.pointing or submission.owed == "mistakes")
        return submission.owed if is_shown else None


FULL = Disclosure()
_MOMENT = timedelta(seconds=2)  # of homework, which is no loss, so its release waits for no beat
_OPEN = opened_by(bindparam("now")) & (Assignment.over_at > bindparam("now"))
# It may yet go on, if it was interrupted or if no server is known to have seen its end.
_BEING_SAT = Exam.interrupted_at.is_not(None) | (
    NOT_ENDED & (Exam.ends_at > func.coalesce(SERVED_UNTIL, bindparam("now")))
)
_SAT = select(Exam.assignment_id).filter_by(account_id=bindparam("account")).where(_BEING_SAT)
# Being removed from a course lifts nothing, since they may be put back.
_UNDER_WAY = places_of(bindparam("account")).where(_OPEN | Assignment.id.in_(_SAT))
_UNDER_WAY = _UNDER_WAY.filter_by(role="student")
_IN_A_COURSE = select(Member.id).filter_by(account_id=bindparam("account")).limit(1)
# In one statement, so that all three are of one instant.
_SERVICE = select(
    exists().where(Outage.assignment_id == Assignment.id, HOLDING), SERVED_UNTIL, Assignment.over_at
).where(Assignment.id == bindparam("id"))


class Embargo:
    """On one student, as things stand. It is good for the length of its session."""

    def __init__(self, session: Session, account_id: str) -> None:
        self._session, self._account_id = session, account_id
        self._withheld = cache(_withheld)

    def on(self, attempt: Attempt) -> Disclosure:
        slug = attempt.version.slug
        if attempt.assignment:
            return self.on_assignment(attempt.assignment, {slug})
        because = _because([assignment for assignment, slugs in self._open if slug in slugs])
        return Disclosure(because, because)

    def on_assignment(self, assignment: Assignment, slugs: set[str]) -> Disclosure:
        marks, solutions = self._withheld(assignment)
        pointing = assignment.point_to_lines
        if marks:
            return Disclosure(marks, solutions or marks, pointing=pointing)
        others = [other for other, held in self._open if other is not assignment and held & slugs]
        # Two pieces of homework may share a problem, but neither may be of help in an exam.
        exams = [other for other in others if other.kind == "exam"]
        return Disclosure(_because(exams), solutions or _because(others), pointing=pointing)

    @cached_property
    def _open(self) -> list[tuple[Assignment, set[str]]]:
        """An exam counts only while it is being sat, or this would say what is in it."""
        found: list[tuple[Assignment, set[str]]] = []
        if not self._session.connection().scalar(_IN_A_COURSE, {"account": self._account_id}):
            return found
        asked = {"account": self._account_id, "now": now()}
        for assignment, member in self._session.execute(_UNDER_WAY, asked).all():
            if assignment.kind == "exam":
                found.append((assignment, self._being_sat(assignment)))
                continue
            terms = terms_for(self._session, assignment, member)
            if terms.opens_at <= now() < terms.ends_at:
                found.append((assignment, {problem.slug for problem in assignment.problems}))
        return found

    def _being_sat(self, assignment: Assignment) -> set[str]:
        own = select(Version.slug).join(Attempt)
        own = own.filter_by(assignment_id=assignment.id, account_id=self._account_id)
        return set(self._session.scalars(own.join(Exam).where(_BEING_SAT), {"now": now()}))


def disclosure_of(session: Session, attempt: Attempt) -> Disclosure:
    return Embargo(session, attempt.account_id).on(attempt)


def is_released(assignment: Assignment, release: Release) -> bool:
    """To the class. It must be known to have ended while the server was serving."""
    return release in _releases(assignment)[0]


def are_solutions_released(assignment: Assignment) -> bool:
    """Students see them only once they see their marks too."""
    return is_released(assignment, assignment.show_solutions) and not last_section(assignment)


def last_section(assignment: Assignment) -> datetime | None:
    """When the last section has sat this exam, or can open this homework, if that is to come.

    Until then no setting shows a solution, since one section could pass it to the next.
    """
    if not assignment.section_dates:
        return None
    is_exam = assignment.kind == "exam"
    last = max(dates.closes_at if is_exam else dates.opens_at for dates in assignment.all_dates)
    return last if now() < last else None


def is_held(assignment: Assignment) -> bool:
    """By an outage, until an instructor decides."""
    return _releases(assignment)[1]


def _releases(assignment: Assignment) -> tuple[tuple[Release, ...], bool]:
    """The settings under which something is out by now, and whether an outage holds the rest."""
    is_exam, is_over, held = assignment.kind == "exam", now() >= assignment.over_at, False
    if (is_exam or is_over) and (session := object_session(assignment)):
        held, served_until, over_at = session.execute(_SERVICE, {"id": assignment.id}).one()
        if held and is_exam:
            return (), True
        was_served = (served_until or now()) >= (over_at if is_exam else over_at - _MOMENT)
        is_over = is_over and was_served and not held
    return ("immediately", "after_close") if is_over else ("immediately",), held


def _withheld(assignment: Assignment) -> tuple[str, str]:
    """Why its marks are, and why its solutions are."""
    releases, held = _releases(assignment)

    def why(release: Release, what: str) -> str:
        if release in releases:
            return ""
        if held:
            return f"{what} are withheld until your instructor has dealt with an outage."
        if release == "withheld":
            return f"{what} are withheld until your instructor releases them."
        return f"{what} are withheld until “{assignment.title}” has closed for everyone."

    no_solutions = why(assignment.show_solutions, "Solutions")
    if not no_solutions and last_section(assignment):
        no_solutions = f"Solutions are withheld until every section has had “{assignment.title}”."
    return why(assignment.show_marks, "Marks"), no_solutions


def _because(assignments: list[Assignment]) -> str:
    return "".join(
        f"This problem is in “{assignment.title}”, so its verdicts and solutions are withheld "
        "elsewhere until that ends."
        for assignment in assignments[:1]
    )
