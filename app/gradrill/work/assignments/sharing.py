"""Publishing a problem, which for everyone also shows its solution to those who are set it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict
from gradrill.catalogue import authoring, keepers, publishing
from gradrill.catalogue.models import Problem
from gradrill.catalogue.schemas import PublishIn
from gradrill.courses import members
from gradrill.work.models.assignments import Assignment, SetProblem
from gradrill.work.rules.disclosure import are_solutions_released, is_released


def publish(
    database: Database, account: Account, slug: str, given: PublishIn, *, confirmed: bool
) -> int:
    """The number of the version, which is published once it has passed the check."""
    with database.writing() as session:
        version = authoring.own(session, account, slug, given.version)
        problem = version.problem
        is_public = problem.published and problem.audience == "everyone"
        becomes_public = (given.audience or problem.default_audience) == "everyone"
        if becomes_public or is_public:
            keepers.require_author(problem, account, "publish it for everyone, or change it there")
        at_stake = _resting_on(session, problem) if becomes_public and not is_public else []
        if at_stake and not confirmed:
            affected = _described(session, account, at_stake)
            raise Conflict(
                f"Publishing {slug} for everyone would show its question and solution to the "
                f"students of {'; '.join(affected)}.",
                affected=affected,
            )
        publishing.request_publication(session, version, given.audience)
        return version.number


def _resting_on(session: Session, problem: Problem) -> list[Assignment]:
    """The work that has it, and is still to close or still withholds something."""
    having = select(SetProblem.assignment_id).filter_by(slug=problem.slug)
    query = select(Assignment).where(Assignment.id.in_(having)).order_by(Assignment.closes_at)
    return [
        work
        for work in session.scalars(query)
        if now() < work.over_at
        or not (is_released(work, work.show_marks) and are_solutions_released(work))
    ]


def _described(session: Session, account: Account, assignments: list[Assignment]) -> list[str]:
    """Only the author's own courses are named."""
    own = set(session.scalars(members.courses_where(account.id, "set work")))
    named = [f"“{a.title}” in {a.course.title}" for a in assignments if a.course_id in own]
    return named + ["work in a course that you do not teach"] * (len(named) < len(assignments))
