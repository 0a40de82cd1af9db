"""Every change that can move a mark is made here, within its caller's transaction.

For work that is for credit, each ends in `mark_changed`, so the gradebook is right as soon as that
transaction commits. Each also tells the planner and insight to read the attempt again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import BindParameter, Select, bindparam, exists, insert, or_, select, update
from sqlalchemy.orm import Session, defer

from gradrill.base.database import Database, now
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.work.marks.by_hand import hand_marks, with_hand_marks
from gradrill.work.marks.tally import histories, points, tallies
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import (
    BEFORE_RELEASE,
    Attempt,
    Grading,
    Helped,
    Owed,
    Submission,
    owed_on,
)
from gradrill.work.models.marks import HandMark, Override, Result
from gradrill.work.models.regrades import Marking, Regrade
from gradrill.work.rules.disclosure import is_released
from gradrill.work.rules.terms import terms_for_each
from gradrill_graders.reports import Explanation, Grade
from gradrill_graders.verdicts import TAKEN

_BATCH = 200  # attempts in one transaction
# Whoever is waiting for an explanation asks for it by then, and it is not found twice.
_TIME_TO_ASK = timedelta(seconds=5)
_ATTEMPT, _VERSION = BindParameter[str]("attempt"), BindParameter[int]("version")
_SETTLE = update(Submission).filter_by(id=bindparam("sent"), pending=True).values(pending=False)
_SETTLE = _SETTLE.where(exists().where(Attempt.id == _ATTEMPT, Attempt.version_id == _VERSION))
_UNSUMMARISE = (
    update(Attempt).where(Attempt.id == _ATTEMPT, Attempt.summarised).values(summarised=False)
)
_APPEND = insert(Grading)
# Without IN, whose list would be put into the statement afresh for every grade.
_EARLIER_GRADE = (
    select(Grading.grade)
    .where(Grading.version_id == _VERSION, or_(*(Grading.verdict == taken for taken in TAKEN)))
    .join(Submission)
    .filter_by(attempt_id=_ATTEMPT, digest=bindparam("digest"))
    .order_by(Grading.id.desc())
    .limit(1)
)


def mark_changed(session: Session, assignment: Assignment, account_ids: Collection[str]) -> None:
    """These students' marks may have moved, by their work, an override or a change in the rules."""
    students = members.everyone_in(assignment.course_id).where(Member.account_id.in_(account_ids))
    each = terms_for_each(session, assignment, session.scalars(students).all())
    terms = {member.account_id: own for member, own in each.items()}
    results = select(Result).filter_by(assignment_id=assignment.id)
    for result in session.scalars(results.where(Result.account_id.in_(account_ids))).all():
        marks, own = assignment.marks[result.place], terms[result.account_id]
        result.points, result.late = points(result.improvements, marks, assignment, own)
        if marks and result.points == marks:  # nothing that is still unmarked can add to that
            result.unsettled = None


def add_paper(session: Session, attempts: Sequence[Attempt]) -> None:
    """Homework that has been started has a mark, of 0. A sitting has none until it ends."""
    session.add_all(attempts)
    recount(session, [attempt for attempt in attempts if attempt.kind == "homework"])


def add_submissions(
    session: Session, attempts: Sequence[Attempt], given: Iterable[Submission]
) -> None:
    """In practice nothing changes until they are graded."""
    session.add_all(given)
    recount(session, [attempt for attempt in attempts if attempt.kind != "practice"])


def add_grades(
    session: Session, graded: Sequence[tuple[Attempt, Submission, Grade]]
) -> list[Grading | None]:
    """Passes over any that has been graded meanwhile, or whose attempt has another version now.

    The rows are only read, so they may belong to another session.
    """
    settled: list[Attempt] = []
    gradings = [_add_grade(session, *each, settled) for each in graded]
    recount(session, settled)
    return gradings


def _add_grade(
    session: Session, attempt: Attempt, submission: Submission, grade: Grade, settled: list[Attempt]
) -> Grading | None:
    which = {"sent": submission.id, "attempt": attempt.id, "version": attempt.version_id}
    connection, grading, before = session.connection(), None, submission.grade
    # Answers keep the grade that they have had, even if their code behaves at random.
    grade = connection.scalar(_EARLIER_GRADE, which | {"digest": submission.digest}) or grade
    if not connection.execute(_SETTLE, which | _owing(grade)).rowcount:
        return None
    # Being graded again never takes a mark away.
    if not before or grade.verdict in TAKEN or before.verdict not in (*TAKEN, grade.verdict):
        if attempt.for_credit or grade.verdict == "awaiting":
            marks = hand_marks(session, attempt)
            grade = with_hand_marks(grade, attempt.variant, submission, marks)
        row = _grading(attempt, submission, grade)
        connection.execute(_APPEND, row)
        grading = Grading(**row)
    settled.append(attempt)
    return grading


def add_explanation(
    session: Session, attempt: Attempt, id: str, what: Owed, why: Mapping[str, Explanation]
) -> None:
    """No mark moves. Does nothing if that is no longer owed, or the attempt has been regraded."""
    query = select(Submission).filter_by(id=id).where(Submission.owed.in_(["mistakes", what]))
    query = query.join(Attempt).filter_by(version_id=attempt.version_id)
    if not (submission := session.scalars(query).unique().one_or_none()):
        return
    grading = submission.gradings[-1]
    before, grading.grade = grading.grade, grading.grade.explained(why)
    if what == "lines":
        submission.owed = submission.explain_at = None
    else:
        submission.owed, submission.explain_at = "lines", now() + _TIME_TO_ASK
    if grading.grade.mistakes != before.mistakes and not attempt.trial_of:
        session.connection().execute(_UNSUMMARISE, {"attempt": attempt.id})


def regrade(session: Session, attempt: Attempt, by: Regrade, marking: Marking) -> None:
    attempt.version_id, attempt.variant = by.version_id, marking.variant
    attempt.regrade_reason = by.reason
    marks = hand_marks(session, attempt)
    for submission in histories(session, [attempt])[attempt]:
        if grade := marking.grades.get(submission.id):
            grade = with_hand_marks(grade, attempt.variant, submission, marks)
            submission.gradings.append(Grading(**_grading(attempt, submission, grade)))
        # One with no grade here came after the dry run.
        submission.pending, submission.claimed_until = not grade, None
        submission.owed, submission.explain_at = _owing(grade).values()
    recount(session, [attempt])


def take_unreadable(
    session: Session, attempt: Attempt, submission: Submission, grade: Grade
) -> None:
    """Gives homework that was turned back a grade on which staff can lay a mark. It uses no try."""
    row = _grading(attempt, submission, grade) | {"reason": "Marked by hand."}
    submission.gradings.append(Grading(**row))
    submission.owed, submission.explain_at = _owing(grade).values()
    recount(session, [attempt])


def add_hand_marks(
    session: Session, marks: Sequence[HandMark], reason: str = "Marked by hand."
) -> None:
    """Each replaces any earlier mark for the same answer, and holds wherever that was sent."""
    with session.no_autoflush:  # or a class's marks would be written one by one
        for mark in marks:
            mark.at = now()
            session.merge(mark)
    _lay_hand_marks(session, {mark.attempt_id for mark in marks}, reason)


def remove_hand_marks(session: Session, marks: Sequence[HandMark]) -> None:
    for mark in marks:
        session.delete(mark)
    _lay_hand_marks(session, {mark.attempt_id for mark in marks}, "A mark was taken back.")


def _lay_hand_marks(session: Session, ids: Collection[str], reason: str) -> None:
    theirs = defaultdict(list)
    for mark in session.scalars(select(HandMark).where(HandMark.attempt_id.in_(ids))):
        theirs[mark.attempt_id].append(mark)
    attempts = session.scalars(select(Attempt).where(Attempt.id.in_(ids))).all()
    works = {attempt.assignment for attempt in attempts if attempt.assignment}
    unseen = {work.id for work in works if not is_released(work, work.show_marks)}
    for attempt, history in histories(session, attempts, in_full=True).items():
        own, why = theirs[attempt.id], BEFORE_RELEASE if attempt.assignment_id in unseen else reason
        for submission in history:
            before = submission.grade
            grade = before and with_hand_marks(before, attempt.variant, submission, own)
            if grade and grade != before:
                row = _grading(attempt, submission, grade) | {"reason": why}
                submission.gradings.append(Grading(**row))
    recount(session, attempts)


def retry_faults(session: Session, attempts: Sequence[Attempt], reason: str | None = None) -> int:
    """Puts back in the queue the answers that a fault left unmarked, and says how many."""
    faulty = {a: found.faulty for a, found in tallies(session, attempts).items() if found.faulty}
    for attempt, submissions in faulty.items():
        attempt.regrade_reason = reason or attempt.regrade_reason
        for submission in submissions:
            submission.pending, submission.claimed_until = True, None
    recount(session, list(faulty))
    return sum(map(len, faulty.values()))


def add_help(session: Session, attempt: Attempt, part: str | None, helped: Helped) -> None:
    if part:
        attempt.helped = attempt.helped | {part: helped}
    else:
        attempt.hints_seen, attempt.gave_up_at = helped.hints, helped.gave_up_at
    recount(session, [attempt])


def add_override(
    session: Session, assignment: Assignment, member: Member, override: Override
) -> None:
    override.assignment_id, override.member_id = assignment.id, member.id
    session.add(override)
    mark_changed(session, assignment, [member.account_id] if member.account_id else [])


def recount(session: Session, attempts: Sequence[Attempt]) -> None:
    """Their histories have changed."""
    if not attempts:
        return
    session.flush()
    ids = [attempt.id for attempt in attempts if not attempt.trial_of]
    if ids:
        session.connection().execute(_UNSUMMARISE, [{"attempt": id} for id in ids])
    if not (for_credit := [attempt for attempt in attempts if attempt.for_credit]):
        return
    stored = session.scalars(select(Result).where(Result.attempt_id.in_(ids)))
    results, changed = {result.attempt_id: result for result in stored}, defaultdict(set)
    for attempt, found in tallies(session, for_credit).items():
        whose = {"assignment_id": attempt.assignment_id, "account_id": attempt.account_id}
        result = results.get(attempt.id) or Result(
            attempt_id=attempt.id, place=attempt.place, points=0, late=False, **whose
        )
        result.improvements, result.unsettled = found.improvements, found.unsettled
        session.add(result)
        changed[attempt.assignment_id].add(attempt.account_id)
    for assignment_id, account_ids in changed.items():
        mark_changed(session, session.get_one(Assignment, assignment_id), account_ids)


def summarise_again(session: Session, ids: Select[str]) -> None:
    """No mark has changed, but the planner must read these attempts again."""
    again = update(Attempt).where(Attempt.id.in_(ids), Attempt.trial_of.is_(None))
    session.connection().execute(again.values(summarised=False))


def recount_unsummarised(database: Database) -> None:
    """For rows that did not come through here, such as those that an upgrade finds."""
    waiting = select(Attempt).filter_by(summarised=False).where(Attempt.assignment_id.is_not(None))
    with database.reading() as session:
        ids = session.scalars(waiting.with_only_columns(Attempt.id)).all()
    for start in range(0, len(ids), _BATCH):
        batch = select(Attempt).where(Attempt.id.in_(ids[start : start + _BATCH]))
        with database.writing() as session:
            recount(session, session.scalars(batch.options(defer(Attempt.variant))).all())


def _owing(grade: Grade | None) -> dict[str, Any]:
    owed = owed_on(grade) if grade else None
    return {"owed": owed, "explain_at": now() + _TIME_TO_ASK if owed else None}


def _grading(attempt: Attempt, submission: Submission, grade: Grade) -> dict[str, object]:
    return {
        "submission_id": submission.id,
        "verdict": grade.verdict,
        "score": grade.score,
        "grade": grade,
        "graded_at": now(),
        "version_id": attempt.version_id,
        "reason": attempt.regrade_reason if submission.gradings else None,
    }
