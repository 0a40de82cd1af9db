"""Deals a student their own paper."""

import random

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session, undefer

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Forbidden
from gradrill.base.times import with_zone
from gradrill.catalogue.models import Problem, Version
from gradrill.courses.models import Member
from gradrill.work.assignments.setting import set_for
from gradrill.work.attempts.finding import draw
from gradrill.work.exams.sittings import set_paper
from gradrill.work.models.assignments import Assignment, SetProblem
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.rules.terms import Terms, terms_for
from gradrill_graders.judging.grader import Grader

_FIRST = select(Attempt).filter_by(
    place=1, assignment_id=bindparam("id"), account_id=bindparam("account")
)
_CURRENT = (
    select(Version)
    .join(Problem)
    .where(Version.number == Problem.published, Version.slug.in_(bindparam("slugs")))
    .options(undefer(Version.source))
)


def attempts_in(assignment: Assignment, account_id: str | None) -> Select[Attempt]:
    query = select(Attempt).filter_by(assignment_id=assignment.id, account_id=account_id)
    return query.order_by(Attempt.place)


def start(database: Database, grader: Grader, account: Account, id: str) -> Attempt:
    """The first question. Starting again changes nothing, so a double click is one start."""
    whose = {"id": id, "account": account.id}
    with database.reading() as session:
        assignment, member = set_for(session, account, id)
        if first := session.scalar(_FIRST, whose):
            return first
        _terms_to_start(session, assignment, member)
        versions = _dealt(session, assignment)
    variants = [draw(grader, version) for version in versions]
    with database.writing(account.id) as session:
        assignment, member = set_for(session, account, id)
        if first := session.scalar(_FIRST, whose):
            return first
        terms = _terms_to_start(session, assignment, member)
        pools = [{problem.slug for problem in pool} for pool in assignment.pools]
        if len(pools) != len(versions) or any(
            version.slug not in pool for version, pool in zip(versions, pools, strict=True)
        ):
            raise Conflict("Your instructor has just changed this. Please start again.")
        exam = None
        if terms.time_limit_seconds:
            exam = Exam(
                account_id=account.id,
                assignment_id=id,
                title=assignment.title,
                time_limit_seconds=terms.time_limit_seconds,
                started_at=(started := now()),
                ends_at=terms.end_of_sitting(started),
            )
        paper = set_paper(session, account, versions, variants, assignment.marks.values(), exam, id)
    return paper[0]


def _terms_to_start(session: Session, assignment: Assignment, member: Member) -> Terms:
    if member.role != "student":
        raise Forbidden("Marked work is for the course's students.")
    terms, zone = terms_for(session, assignment, member), assignment.course.zone
    if now() < assignment.opens_at:
        raise Conflict(f"This opens on {with_zone(assignment.opens_at, zone)}.")
    if now() >= terms.ends_at:
        raise Conflict(f"This closed on {with_zone(terms.ends_at, zone)}.")
    return terms


def _dealt(session: Session, assignment: Assignment) -> list[Version]:
    """One problem from each pool, with no repeat that a short pool does not force."""
    dealt: dict[int, SetProblem] = {}
    for pool in sorted(assignment.pools, key=len):
        unused = [p for p in pool if p.slug not in {other.slug for other in dealt.values()}]
        dealt[pool[0].place] = random.choice(unused or pool)
    return versions_of(session, [problem for _, problem in sorted(dealt.items())])


def versions_of(session: Session, problems: list[SetProblem]) -> list[Version]:
    """With their sources."""
    current = session.scalars(_CURRENT, {"slugs": [problem.slug for problem in problems]})
    versions = {version.slug: version for version in current}
    return [
        versions.get(problem.slug)
        or session.get_one(Version, problem.version_id, options=[undefer(Version.source)])
        for problem in problems
    ]
