"""A student's goal, and the day's plan towards it."""

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Invalid
from gradrill.reports.planner import planning, records
from gradrill.reports.planner.models import Goal
from gradrill.reports.planner.progress import readiness
from gradrill.reports.planner.records import Student
from gradrill.reports.planner.schemas import GoalIn, Item, Today

_MORE_MINUTES = 15


def set_goal(database: Database, account: Account, goal: GoalIn) -> None:
    student = records.student(database, account)
    topics = {version.info.topic for version in student.versions.values()}
    if unknown := set(goal.topics) - topics:
        raise Invalid(f"There is no topic {min(unknown)!r}. There are {', '.join(sorted(topics))}.")
    stored = Goal(account_id=account.id, chosen=True, planned_for=None, picks=[], **dict(goal))
    if stored.exam_date and stored.exam_date < stored.day_of(now()):
        raise Invalid("That exam date has passed. Give a later one, or none.")
    with database.writing() as session:
        session.merge(stored)


def today(database: Database, account: Account, *, more: bool = False) -> Today:
    """With `more`, adds to the plan."""
    student = records.student(database, account)
    goal, day = student.goal, student.today
    if more or goal.planned_for != day:
        _plan(database, student, more=more)
    days_left = (goal.exam_date - day).days if goal.exam_date and goal.exam_date >= day else None
    planned = {pick.slug for pick in goal.picks}
    return Today(
        day=day,
        goal=GoalIn.model_validate(goal),
        has_goal=goal.chosen,
        days_left=days_left,
        minutes_to_meet_all=days_left
        and planning.minutes_to_meet_all(student.candidates, student.memories, days_left),
        readiness=readiness(student, student.candidates),
        has_more=any(
            c.slug not in planned and _mark_today(student, c.slug) is None
            for c in student.candidates
        ),
        items=[_item(student, pick) for pick in goal.picks if pick.slug in student.versions],
    )


def _item(student: Student, pick: planning.Pick) -> Item:
    info, score = student.versions[pick.slug].info, _mark_today(student, pick.slug)
    return Item.taking(info, slug=pick.slug, why=pick.why, score=score)


def _plan(database: Database, student: Student, *, more: bool) -> None:
    goal, day = student.goal, student.today
    kept = goal.picks if goal.planned_for == day else []
    minutes, slugs = _MORE_MINUTES if more and kept else goal.minutes, [pick.slug for pick in kept]
    picks = planning.plan(student.candidates, student.memories, day, goal.exam_date, minutes, slugs)
    goal.planned_for, goal.picks = day, [*kept, *picks]
    with database.writing() as session:
        stored = session.get(Goal, goal.account_id) or session.merge(goal)
        if GoalIn.model_validate(stored) == GoalIn.model_validate(goal):  # not changed meanwhile
            stored.planned_for, stored.picks = goal.planned_for, goal.picks


def _mark_today(student: Student, slug: str) -> float | None:
    memory = student.memories.get(slug)
    return memory.best if memory and memory.reviewed >= student.today else None
