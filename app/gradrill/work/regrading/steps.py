"""The long steps of a regrade. Each is safe to be killed at any point, and to be done twice."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from gradrill.base.database import Database
from gradrill.base.tasks import Report
from gradrill.catalogue.models import Problem, Version
from gradrill.courses.members import courses_taught_by
from gradrill.work.attempts.finding import submissions_to
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.regrades import Change, Marking, Proposal, Regrade
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Bench, Grader
from gradrill_graders.reports import Grade, Variant
from gradrill_graders.verdicts import MARKED

_BATCH = 25  # attempts in one transaction, during which students' writes must wait


class _Skipped(Exception):
    pass


def attempts_in_scope(problem: Problem, assignment_id: str | None) -> Select[str]:
    """Writing a problem gives no say over the marks in someone else's course."""
    query = select(Attempt.id).join(Version).where(Version.slug == problem.slug)
    if assignment_id:
        return query.where(Attempt.assignment_id == assignment_id)
    if not problem.owner_id:  # only the server's administrator can ask for this
        return query
    own = select(Assignment.id).where(Assignment.course_id.in_(courses_taught_by(problem.owner_id)))
    return query.where(Attempt.assignment_id.is_(None) | Attempt.assignment_id.in_(own))


def advance(database: Database, id: str, bench: Bench, report: Report) -> None:
    with database.reading() as session:
        regrade = session.get(Regrade, id)
    if regrade and regrade.status == "comparing":
        _compare(database, regrade, Grader(bench), report)
    elif regrade and regrade.status == "applying":
        _apply(database, regrade, report)


def _compare(database: Database, regrade: Regrade, grader: Grader, report: Report) -> None:
    done = select(Proposal.attempt_id).filter_by(regrade_id=regrade.id)
    query = attempts_in_scope(regrade.version.problem, regrade.assignment_id)
    with database.reading() as session:
        source = session.get_one(Version, regrade.version_id).source
        behind = query.where(Version.id != regrade.version_id, Attempt.id.not_in(done))
        ids = session.scalars(behind).all()
    for place, id in enumerate(ids):
        report(place, len(ids))
        with database.reading() as session:
            attempt = session.get_one(Attempt, id)
            submissions = session.scalars(submissions_to(attempt)).unique().all()
        proposal = Proposal(regrade_id=regrade.id, attempt_id=id, version_id=attempt.version_id)
        try:
            _propose(proposal, grader, source, attempt, submissions)
        except (ProblemError, _Skipped) as error:
            proposal.outcome, proposal.cause = "skipped", str(error)
        with database.writing() as session:
            session.merge(proposal)
    with database.writing() as session:
        finished = update(Regrade).filter_by(id=regrade.id, status="comparing")
        session.execute(finished.values(status="ready"))


def _propose(
    proposal: Proposal,
    grader: Grader,
    source: str,
    attempt: Attempt,
    submissions: Sequence[Submission],
) -> None:
    old, final = attempt.variant, bool(attempt.exam_id)
    new = grader.restate(source, old)
    by_answers: dict[str, Grade] = {}
    grades, changes = {}, []
    for submission in (s for s in submissions if s.grade):
        if submission.digest not in by_answers:
            by_answers[submission.digest] = grader.mark(
                source, new, submission.answers, submission.seed, final
            )
        grades[submission.id] = grade = by_answers[submission.digest]
        before, after = _mark(submission.grade), _mark(grade)
        if before is not None and after is None:
            raise _Skipped(f"An answer that has a mark would have none: {grade.message}")
        if before != after:
            changes.append(Change(submission.id, before, after))
    # The student answered the words that they were shown, so those stay. An exercise's prompt does
    # not, since its worked example must agree with the tests.
    parts = (
        after if after.kind == "code" else replace(after, prompt=before.prompt, label=before.label)
        for before, after in zip(old.parts, new.parts, strict=True)
    )
    shown = replace(new, statement=old.statement, parts=tuple(parts), figures=old.figures)
    proposal.outcome = "changed" if changes else "unchanged"
    proposal.changes, proposal.reworded = changes, _words(old) != _words(new)
    proposal.marking = Marking(shown, grades)


def _words(variant: Variant) -> list[object]:
    return [variant.statement, variant.figures, *(part.prompt for part in variant.parts)]


def _mark(grade: Grade | None) -> float | None:
    return grade.score if grade and grade.verdict in MARKED else None


def _apply(database: Database, regrade: Regrade, report: Report) -> None:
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
    if not marking or attempt.version_id != proposal.version_id:  # another regrade got there first
        proposal.marking = None
        return
    attempt.version_id, attempt.variant = regrade.version_id, marking.variant
    attempt.regrade_reason, attempt.noted, proposal.marking = regrade.reason, False, None
    for submission in session.scalars(submissions_to(attempt)).unique():
        if grade := marking.grades.get(submission.id):
            submission.record(grade, regrade.version_id, regrade.reason)
            submission.pending = False
        else:  # it came after the dry run
            submission.queue_again()
