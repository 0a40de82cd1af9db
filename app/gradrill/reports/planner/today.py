"""A student's goal, and the day's plan towards it."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Invalid
from gradrill.base.fields import time_zones
from gradrill.reports.planner import planning, records
from gradrill.reports.planner.attempts import Work
from gradrill.reports.planner.models import Goal, Review, default_goal
from gradrill.reports.planner.planning import Pick
from gradrill.reports.planner.progress import readiness
from gradrill.reports.planner.records import Student
from gradrill.reports.planner.schemas import GoalIn, Item, State, Today
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt

_MORE_MINUTES = 15
_CARRIED = timedelta(7)  # after which work that was left unfinished no longer keeps its place
_REDATED = timedelta(2)


def set_goal(database: Database, account: Account, given: GoalIn) -> None:
    student = records.student(database, account)
    topics = {version.info.topic for version in student.versions.values()}
    if unknown := set(given.topics) - topics:
        raise Invalid(f"There is no topic {min(unknown)!r}. There are {', '.join(sorted(topics))}.")
    if "time_zone" not in given.model_fields_set:
        given = given.model_copy(update={"time_zone": student.goal.time_zone})
    with database.writing() as session:
        goal = _goal(session, account.id)
        _move(session, goal, given.time_zone)
        if given.exam_date and given.exam_date < goal.day_of(now()):
            raise Invalid("That exam date has passed. Give a later one, or none.")
        goal.exam_date, goal.topics, goal.minutes = given.exam_date, given.topics, given.minutes
        goal.chosen, goal.planned_for = True, None


def assume_zone(database: Database, account: Account, zone: str | None) -> None:
    """Until they save a goal, a student's day is that of wherever they seem to be."""
    if not zone or zone not in time_zones():
        return
    with database.reading() as session:
        goal = session.get(Goal, account.id) or default_goal(account.id)
    if not goal.chosen and goal.time_zone != zone:
        with database.writing() as session:
            if not (goal := _goal(session, account.id)).chosen:
                _move(session, goal, zone)


def today(database: Database, account: Account, *, more: bool = False) -> Today:
    """With `more`, adds to the plan."""
    student = records.student(database, account)
    goal, day = student.goal, student.today
    begun = _begun(database, student)
    if more or goal.planned_for != day:
        _plan(database, student, begun, more=more)
        begun = _begun(database, student)
    days_left = (goal.exam_date - day).days if goal.exam_date and goal.exam_date >= day else None
    taken = _taken(student, goal.picks)
    return Today(
        day=day,
        goal=GoalIn.model_validate(goal),
        has_goal=goal.chosen,
        days_left=days_left,
        minutes_to_meet_all=days_left
        and planning.minutes_to_meet_all(student.candidates, student.memories, days_left),
        readiness=readiness(student, student.candidates),
        has_more=any(candidate.slug not in taken for candidate in student.candidates),
        items=[_item(student, p, begun) for p in goal.picks if p.slug in student.versions],
    )


def _goal(session: Session, account_id: str) -> Goal:
    return session.get(Goal, account_id) or session.merge(default_goal(account_id))


def _move(session: Session, goal: Goal, zone: str) -> None:
    """Their latest work is read again, since it may now belong to another day."""
    if goal.time_zone != zone:
        goal.time_zone = zone
        recent = select(Review.attempt_id).filter_by(account_id=goal.account_id)
        recent = recent.where(Review.at > now() - _REDATED)
        ledger.summarise_again(session, recent)


def _begun(database: Database, student: Student) -> dict[str, Work]:
    """The plan's unfinished attempts in which something has been answered, or only typed."""
    open_ = {p.slug: work for p in student.goal.picks if (work := student.unfinished(p.slug))}
    ids = [work.attempt_id for work in open_.values()]
    with database.reading() as session:
        drafts = session.execute(select(Attempt.id, Attempt.draft).where(Attempt.id.in_(ids)))
        typed = {id for id, draft in drafts if "".join(draft.values()).strip()}
    return {s: w for s, w in open_.items() if w.reached or w.to_mark or w.attempt_id in typed}


def _item(student: Student, pick: Pick, begun: dict[str, Work]) -> Item:
    done = student.finished_today(pick.slug)
    work = done or begun.get(pick.slug)
    state: State = "done" if done else "to do" if not work else "begun"
    return Item.taking(
        student.versions[pick.slug].info,
        slug=pick.slug,
        why=pick.why,
        state="to mark" if work and work.to_mark else state,
        attempt=work and work.attempt_id,
        reached=work.reached if work else 0,
        score=done and done.best,
        self_marked=bool(work and work.self_marked),
    )


def _plan(database: Database, student: Student, begun: dict[str, Work], *, more: bool) -> None:
    goal, day = student.goal, student.today
    if more and goal.planned_for == day and goal.picks:
        kept, minutes, spent = goal.picks, _MORE_MINUTES, 0
    else:
        kept, minutes = _kept(student, begun), goal.minutes
        spent = sum(student.versions[pick.slug].info.minutes for pick in kept)
    taken = _taken(student, kept)
    picks = planning.plan(
        student.candidates, student.memories, day, goal.exam_date, minutes, taken, spent
    )
    goal.planned_for, goal.picks = day, [*kept, *picks]
    with database.writing(goal.account_id) as session:
        stored = _goal(session, goal.account_id)
        if GoalIn.model_validate(stored) == GoalIn.model_validate(goal):  # not changed meanwhile
            stored.planned_for, stored.picks = goal.planned_for, goal.picks


def _kept(student: Student, begun: dict[str, Work]) -> list[Pick]:
    """What outlives midnight, or a change of goal: all that was finished today, or is half done."""
    kept = []
    for pick in student.goal.picks:
        if pick.slug not in student.versions:
            continue
        if student.finished_today(pick.slug):
            kept.append(pick)
        elif pick.slug in begun and begun[pick.slug].at > now() - _CARRIED:
            kept.append(replace(pick, why="You have begun this."))
    return kept


def _taken(student: Student, picks: list[Pick]) -> set[str]:
    """Problems that today's plan cannot add."""
    met = {slug for slug, memory in student.memories.items() if memory.reviewed >= student.today}
    return {*met, *filter(student.finished_today, student.standings), *(p.slug for p in picks)}
