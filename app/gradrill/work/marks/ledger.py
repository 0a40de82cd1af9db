"""Turns an attempt's grades into points.

Each try earns what it adds to the best before it, times what that try is worth. So a retry never
lowers a mark, and what was earned in time keeps its value.
"""

from collections.abc import Mapping, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.courses.members import members
from gradrill.courses.models import Member
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marks import Result, Try, Unsettled
from gradrill.work.rules.terms import Terms, terms_for_each
from gradrill_graders.verdicts import MARKED


def note(session: Session, work: Mapping[Attempt, Sequence[Submission]]) -> None:
    """Takes in attempts at marked work, each with its submissions in order."""
    session.execute(delete(Result).where(Result.attempt_id.in_([attempt.id for attempt in work])))
    for assignment in {attempt.assignment for attempt in work if attempt.assignment}:
        attempts = [attempt for attempt in work if attempt.assignment is assignment]
        whose = Member.account_id.in_({attempt.account_id for attempt in attempts})
        students = session.scalars(members(assignment.course_id, "student").where(whose)).all()
        terms = {m.account_id: t for m, t in terms_for_each(session, assignment, students).items()}
        for attempt in attempts:
            submissions = work[attempt][-1:] if attempt.exam else work[attempt]
            result = Result(
                attempt_id=attempt.id,
                assignment_id=assignment.id,
                account_id=attempt.account_id,
                place=attempt.place,
                improvements=(improvements := _improvements(submissions)),
                unsettled=_unsettled(submissions, improvements),
            )
            _score(result, assignment, terms[attempt.account_id])
            session.add(result)


def rescore(session: Session, assignment: Assignment, terms: Mapping[str, Terms]) -> None:
    """After a change in the rules, for the accounts in `terms`."""
    query = select(Result).filter_by(assignment_id=assignment.id)
    for result in session.scalars(query.where(Result.account_id.in_(terms))).all():
        _score(result, assignment, terms[result.account_id])


def _improvements(submissions: Sequence[Submission]) -> list[Try]:
    found: list[Try] = []
    spent: set[str] = set()
    for submission in submissions:
        grade = submission.grade
        if grade and grade.score > (found[-1].score if found else 0):
            found.append(Try(submission.received_at, len(spent) + 1, grade.score))
        if any(g.verdict in MARKED and g.reason is None for g in submission.gradings):
            spent.add(submission.digest)
    return found


def _unsettled(submissions: Sequence[Submission], improvements: Sequence[Try]) -> Unsettled | None:
    if not submissions or (improvements and improvements[-1].score == 1):
        return None
    if any(submission.pending for submission in submissions):
        return "grading"
    last = submissions[-1].grade
    return "fault" if last and last.verdict == "fault" else None


def _score(result: Result, assignment: Assignment, terms: Terms) -> None:
    best = lost = 0.0
    late = False
    for step in result.improvements:
        worth = assignment.worth_of_try(step.number)
        # An exam takes nothing late, though it is handed in a moment after its end.
        if assignment.kind == "homework" and step.at >= terms.closes_at:
            late, worth = True, worth * assignment.late_credit * (step.at < terms.ends_at)
        lost += (step.score - best) * (1 - worth)
        best = step.score
    result.points, result.late = max(best - lost, 0) * assignment.marks[result.place], late
