"""The long steps of a regrade. Each is safe to be killed at any point, and to be done twice."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.base.database import Database
from gradrill.base.tasks import ReportProgress
from gradrill.catalogue.models import Version
from gradrill.work.marks import ledger
from gradrill.work.marks.by_hand import hand_marks, with_hand_marks
from gradrill.work.marks.schemes import keeping_ids
from gradrill.work.marks.tally import histories, points, tally
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marks import HandMark
from gradrill.work.models.regrades import Change, Marking, Proposal, Regrade
from gradrill.work.regrading.scope import attempts_behind
from gradrill.work.rules.places import student_at
from gradrill.work.rules.terms import terms_for
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Backend, Grader
from gradrill_graders.reports import Grade, ShownPart, Variant
from gradrill_graders.verdicts import TAKEN

_BATCH = 25  # attempts in one transaction, during which students' writes must wait


class _Skipped(Exception):
    pass


def advance(database: Database, id: str, backend: Backend, report: ReportProgress) -> None:
    with database.reading() as session:
        regrade = session.get(Regrade, id)
    if regrade and regrade.status == "comparing":
        _compare(database, regrade, Grader(backend), report)
    elif regrade and regrade.status == "applying":
        _apply(database, regrade, report)


def _compare(database: Database, regrade: Regrade, grader: Grader, report: ReportProgress) -> None:
    done = select(Proposal.attempt_id).filter_by(regrade_id=regrade.id)
    query = attempts_behind(regrade.version, regrade.assignment_id)
    with database.reading() as session:
        source = session.get_one(Version, regrade.version_id).source
        behind = query.where(Attempt.id.not_in(done))
        ids = session.scalars(behind).all()
    for place, id in enumerate(ids):
        report(place, len(ids))
        with database.reading() as session:
            attempt = session.get_one(Attempt, id)
            history = histories(session, [attempt], in_full=True)[attempt]
            marks = hand_marks(session, attempt)
        proposal = Proposal(regrade_id=regrade.id, attempt_id=id, version_id=attempt.version_id)
        try:
            _propose(proposal, grader, source, attempt, history, marks)
        except (ProblemError, _Skipped) as error:
            proposal.outcome, proposal.cause = "skipped", str(error)
        with database.writing() as session:
            if attempt.for_credit and proposal.marking:
                proposal.points_before = _points(session, attempt, history, {})
                proposal.points_after = _points(session, attempt, history, proposal.marking.grades)
            session.merge(proposal)
    with database.writing() as session:
        finished = update(Regrade).filter_by(id=regrade.id, status="comparing")
        session.execute(finished.values(status="ready"))


def _propose(
    proposal: Proposal,
    grader: Grader,
    source: str,
    attempt: Attempt,
    history: Sequence[Submission],
    marks: Sequence[HandMark],
) -> None:
    old = attempt.variant
    new = keeping_ids(old, grader.restate(source, old))
    by_answers: dict[str, Grade] = {}
    grades, changes = {}, []
    for submission in (s for s in reversed(history) if s.grade):
        if submission.digest not in by_answers:
            final = attempt.is_timed or _is_taken_by_staff(submission)
            grade = grader.mark(source, new, submission.answers, submission.seed, final)
            by_answers[submission.digest] = with_hand_marks(grade, new, submission, marks)
        grades[submission.id] = grade = by_answers[submission.digest]
        before, after = _mark(submission.grade), _mark(grade)
        if before is not None and after is None:
            raise _Skipped(f"An answer that has a mark would have none: {grade.message}")
        if before != after:
            changes.append(Change(submission.id, before, after))
    # The student answered the words that they were shown, so those stay. An exercise's prompt does
    # not, since its worked example must agree with the tests.
    parts = (
        after if after.kind == "code" else _as_worded(after, before)
        for before, after in zip(old.parts, new.parts, strict=True)
    )
    shown = replace(new, statement=old.statement, parts=tuple(parts), figures=old.figures)
    proposal.outcome = "changed" if changes else "unchanged"
    proposal.changes, proposal.reworded = changes, _words(old) != _words(new)
    proposal.marking = Marking(shown, grades)


def _as_worded(part: ShownPart, old: ShownPart) -> ShownPart:
    return replace(part, prompt=old.prompt, label=old.label, sentence=old.sentence, gaps=old.gaps)


def _is_taken_by_staff(submission: Submission) -> bool:
    """Then it is not turned back, even if some of it cannot be read."""
    grade = submission.grade
    parts = grade.parts if grade and grade.verdict in TAKEN else ()
    return any(part.unread or (part.by_hand and part.by_hand.marker == "staff") for part in parts)


def _points(
    session: Session, attempt: Attempt, history: Sequence[Submission], grades: dict[str, Grade]
) -> float:
    assignment = session.get_one(Assignment, attempt.assignment_id)
    terms = terms_for(session, assignment, student_at(session, attempt))
    return points(
        tally(attempt, history, grades).improvements, attempt.marks or 0, assignment, terms
    )[0]


def _words(variant: Variant) -> list[object]:
    return [
        variant.statement,
        variant.figures,
        *((p.prompt, p.sentence, p.gaps) for p in variant.parts),
    ]


def _mark(grade: Grade | None) -> float | None:
    return grade.score if grade and grade.verdict in TAKEN else None


def _apply(database: Database, regrade: Regrade, report: ReportProgress) -> None:
    query = select(Proposal.attempt_id).filter_by(regrade_id=regrade.id)
    with database.reading() as session:
        ids = session.scalars(query.where(Proposal.outcome != "skipped")).all()
    for start in range(0, len(ids), _BATCH):
        report(start, len(ids))
        with database.writing() as session:
            for id in ids[start : start + _BATCH]:
                _move(session, regrade, session.get_one(Proposal, (regrade.id, id)))
    with database.writing() as session:
        session.get_one(Regrade, regrade.id).status = "applied"


def _move(session: Session, regrade: Regrade, proposal: Proposal) -> None:
    attempt, marking = proposal.attempt, proposal.marking
    if marking and attempt.version_id == proposal.version_id:  # or another regrade got there first
        ledger.regrade(session, attempt, regrade, marking)
    proposal.marking = None
