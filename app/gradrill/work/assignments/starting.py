"""Deals a student their own paper."""

import random

from limits import parse
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict
from gradrill.base.times import with_zone
from gradrill.catalogue.models import Version
from gradrill.courses.models import Member
from gradrill.work.assignments import access
from gradrill.work.attempts.dealing import deal_paper, draw_paper, stocked_paper
from gradrill.work.attempts.finding import attempts_in
from gradrill.work.attempts.homework import trial_terms
from gradrill.work.models.assignments import Assignment, SetProblem
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.rules.places import assignment_for, place_for
from gradrill.work.rules.terms import Terms, terms_for
from gradrill.work.rules.visibility import versions_in
from gradrill_graders.judging.grader import Grader


def start(
    database: Database, grader: Grader, account: Account, id: str, guess: access.Guess | None = None
) -> Attempt:
    """The first question. Starting again changes nothing, so a double click is one start."""
    with database.reading() as session:
        assignment, member = place_for(session, account, id, "do work")
        if first := session.scalar(attempts_in(assignment, account.id).limit(1)):
            return first
        _terms_to_start(session, assignment, member)
        versions = _dealt(session, assignment)
    access.admit(assignment, account.id, guess)
    variants = stocked_paper(grader, versions)
    with database.writing(account.id) as session:
        assignment, member = place_for(session, account, id, "do work")
        if first := session.scalar(attempts_in(assignment, account.id).limit(1)):
            return first
        terms = _terms_to_start(session, assignment, member)
        pools = [{problem.slug for problem in pool} for pool in assignment.pools]
        if len(pools) != len(versions) or any(
            version.slug not in pool for version, pool in zip(versions, pools, strict=True)
        ):
            raise Conflict("Your instructor has just changed this. Please start again.")
        exam = _sitting(account, assignment.title, terms, id)
        paper = deal_paper(
            session, account, versions, variants, assignment.marks.values(), exam, assignment
        )
    return paper[0]


def start_trial(app: Context, account: Account, id: str) -> Attempt:
    """Deals one of its staff a fresh paper, under its rules, that is in none of its records."""
    app.throttle.count(parse("10 per minute"), "trials of marked work", account.id)
    with app.database.reading() as session:
        assignment = assignment_for(session, account, id, "set work")
        versions, marks = _dealt(session, assignment), assignment.marks.values()
    variants = draw_paper(app.preview_grader, versions)
    with app.database.writing(account.id) as session:
        exam = _sitting(account, f"Trial of {assignment.title}", trial_terms(assignment), None)
        paper = deal_paper(
            session, account, versions, variants, marks, exam, assignment, is_trial=True
        )
    return paper[0]


def _sitting(account: Account, title: str, terms: Terms, assignment_id: str | None) -> Exam | None:
    if not terms.time_limit_seconds:
        return None
    return Exam(
        account_id=account.id,
        assignment_id=assignment_id,
        title=title,
        time_limit_seconds=terms.time_limit_seconds,
        started_at=(started := now()),
        ends_at=terms.end_of_sitting(started),
    )


def _terms_to_start(session: Session, assignment: Assignment, member: Member) -> Terms:
    terms, zone = terms_for(session, assignment, member), assignment.course.zone
    if now() < terms.opens_at:
        raise Conflict(f"This opens on {with_zone(terms.opens_at, zone)}.")
    if now() >= terms.ends_at:
        raise Conflict(f"This closed on {with_zone(terms.ends_at, zone)}.")
    return terms


def _dealt(session: Session, assignment: Assignment) -> list[Version]:
    """One problem from each pool, with no repeat that a short pool does not force."""
    dealt: dict[int, SetProblem] = {}
    for pool in sorted(assignment.pools, key=len):
        unused = [p for p in pool if p.slug not in {other.slug for other in dealt.values()}]
        dealt[pool[0].place] = random.choice(unused or pool)
    allowed = versions_in(session, assignment)
    return [allowed[problem.slug] for _, problem in sorted(dealt.items())]
