from collections import defaultdict

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.reports.insight import first_tries
from gradrill.reports.insight.errors import common_errors
from gradrill.reports.insight.fairness import hard_variants
from gradrill.reports.insight.items import items
from gradrill.reports.insight.pace import pace
from gradrill.reports.insight.schemas import Insight, Straggler
from gradrill.reports.insight.scope import reading


def insight(database: Database, account: Account, course_id: str, only: str | None) -> Insight:
    with reading(database, account, course_id, only) as (session, scope):
        questions = first_tries.load(session, scope.ids, scope.view)
        students = defaultdict(set)
        for tries in questions:
            students[tries.slug].update(tries.students.tolist())
        marked = {slug: len(numbers) for slug, numbers in students.items()}
        hard, compared = hard_variants(questions)
        return Insight(
            students=len(set().union(*students.values())),
            mistakes=common_errors(session, scope, marked, named=True),
            unnamed=common_errors(session, scope, marked, named=False),
            items=list(items(questions)),
            hard_variants=hard,
            conditions_compared=compared,
            pace=pace(session, scope),
        )


def behind(
    database: Database, account: Account, course_id: str, only: str | None
) -> list[Straggler]:
    with reading(database, account, course_id, only) as (session, scope):
        return pace(session, scope).behind
