from collections import defaultdict

from sqlalchemy.orm import selectinload

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.courses import members
from gradrill.reports.insight import first_tries
from gradrill.reports.insight.errors import common_errors
from gradrill.reports.insight.fairness import hard_variants
from gradrill.reports.insight.items import items
from gradrill.reports.insight.models import Miss
from gradrill.reports.insight.pace import pace
from gradrill.reports.insight.schemas import Insight
from gradrill.reports.summaries import summarise
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course


def insight(database: Database, account: Account, course_id: str, only: str | None) -> Insight:
    """Of marked work, or `only` of one assignment. What students practise is their own affair."""
    with database.reading() as session:
        members.place_in(session, account, course_id, "mark")
    summarise(database, course_id=course_id)
    with database.reading() as session:
        query = of_course(course_id).options(selectinload(Assignment.problems))
        assignments = session.scalars(query).all()
        if not (ids := [a.id for a in assignments if only in (None, a.id)]) and only:
            raise NotFound("This course has no assignment with that id.")
        everyone = session.scalars(members.members(course_id, "student")).all()
        removed = [m.account_id for m in everyone if m.removed and m.account_id]
        questions = first_tries.load(session, ids, removed)
        students = defaultdict(set)
        for tries in questions:
            students[tries.slug].update(tries.students.tolist())
        marked = {slug: len(numbers) for slug, numbers in students.items()}
        among = Miss.assignment_id.in_(ids) & Miss.account_id.not_in(removed)
        hard, compared = hard_variants(questions)
        return Insight(
            students=len(set().union(*students.values())),
            mistakes=common_errors(session, course_id, among, marked, named=True),
            unnamed=common_errors(session, course_id, among, marked, named=False),
            items=list(items(questions)),
            hard_variants=hard,
            conditions_compared=compared,
            pace=pace(session, assignments, [m for m in everyone if not m.removed]),
        )
