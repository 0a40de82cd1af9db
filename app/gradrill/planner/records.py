"""Keeps a summary of each student's history, so that no page has to read the history itself.

An attempt that has changed is no longer `noted`. Such attempts are taken in every few seconds, and
before their student's summary is read, which keeps this work out of grading.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.attempts.models import Attempt, Submission
from gradrill.catalogue.models import Version
from gradrill.catalogue.service import by_topic, published
from gradrill.database import Database, now
from gradrill.planner.memory import Memory, Outcome, remember
from gradrill.planner.models import Goal, Review, Slip, Standing
from gradrill.planner.planning import Candidate
from gradrill_graders.reports import Grade
from gradrill_graders.verdicts import MARKED

DEFAULT_MINUTES = 30
_BATCH = 50  # attempts in one transaction, during which others' writes must wait
# These say that something is unfinished, and not what was misunderstood.
_NO_MISTAKE = {"no-return", "statement-missed", "steps-missing", "step-too-early"}


@dataclass(frozen=True)
class Student:
    """`versions` are all the problems that they may see, in the order in which to meet them."""

    goal: Goal
    today: date
    versions: dict[str, Version]
    standings: dict[str, Standing]

    @cached_property
    def memories(self) -> dict[str, Memory]:
        return {slug: s.memory for slug, s in self.standings.items() if s.memory}

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Those in the goal's topics."""
        return [
            Candidate(slug, version.info.topic, version.info.kind, version.info.minutes)
            for slug, version in self.versions.items()
            if version.info.topic in (self.goal.topics or [version.info.topic])
        ]


def student(database: Database, account: Account) -> Student:
    catch_up(database, account)
    with database.reading() as session:
        goal = session.get(Goal, account.id) or default_goal(account.id)
        topics = by_topic(session.scalars(published(account)))
        standings = session.scalars(select(Standing).filter_by(account_id=account.id))
        return Student(
            goal,
            goal.day_of(now()),
            {version.slug: version for versions in topics.values() for version in versions},
            {standing.slug: standing for standing in standings},
        )


def default_goal(account_id: str) -> Goal:
    return Goal(
        account_id=account_id,
        topics=[],
        minutes=DEFAULT_MINUTES,
        time_zone="UTC",
        chosen=False,
        picks=[],
    )


def catch_up(database: Database, account: Account | None = None) -> None:
    """For one student, or for all."""
    # By problem, since each one that a batch touches has its whole history gone through.
    waiting = select(Attempt.id).filter_by(noted=False).order_by(Attempt.version_id).limit(_BATCH)
    waiting = waiting.filter_by(account_id=account.id) if account else waiting
    while True:
        with database.reading() as session:
            if not (ids := session.scalars(waiting).all()):
                return
        with database.writing() as session:
            _note(session, ids)


def _note(session: Session, ids: Sequence[str]) -> None:
    submissions = defaultdict(list)
    given = select(Submission).where(Submission.attempt_id.in_(ids))
    for submission in session.scalars(given.order_by(Submission.received_at)).unique():
        submissions[submission.attempt_id].append(submission)
    for table in (Review, Slip):
        session.execute(delete(table).where(table.attempt_id.in_(ids)))
    attempts = session.scalars(select(Attempt).where(Attempt.id.in_(ids))).all()
    accounts = {attempt.account_id for attempt in attempts}
    goals = {id: session.get(Goal, id) or default_goal(id) for id in accounts}
    touched = set()
    for attempt in attempts:
        session.add_all(_records(attempt, submissions[attempt.id], goals[attempt.account_id]))
        if not attempt.exam_id or submissions[attempt.id]:
            touched.add((attempt.account_id, attempt.version.slug))
    for account_id, slug in touched:
        session.merge(_standing(session, account_id, slug))
    session.execute(update(Attempt).where(Attempt.id.in_(ids)).values(noted=True))


def _records(
    attempt: Attempt, submissions: list[Submission], goal: Goal
) -> Iterator[Review | Slip]:
    untouched = (
        attempt.draft.get(p.id, "").strip() in ("", p.starter.strip())
        for p in attempt.variant.parts
    )
    if attempt.exam_id and all(untouched):
        return  # there may just have been no time for it
    grades: dict[str, Grade] = {}  # by answers, since sending the same again is no second try
    counted = [
        s
        for s in (submissions[-1:] if attempt.exam_id else submissions)
        if s.received_at < (attempt.gave_up_at or now()) and s.grade and s.grade.verdict in MARKED
    ]
    for submission in counted:
        assert submission.grade
        grades[submission.digest] = submission.grade
        if submission.grade.score == 1:
            break  # the solution is shown from then on
    if not (at := counted[0].received_at if counted else attempt.gave_up_at):
        return
    scores = [grade.score for grade in grades.values()] or [0]
    outcome = Outcome(scores[0], max(scores), len(grades), attempt.hints_seen)
    whose = {"attempt_id": attempt.id, "account_id": attempt.account_id, "at": at}
    slug = attempt.version.slug
    yield Review(**whose, slug=slug, day=goal.day_of(at), mark=outcome.unaided, outcome=outcome)
    mistakes = {found.id: found.message for grade in grades.values() for found in grade.mistakes}
    for id in mistakes.keys() - _NO_MISTAKE:
        yield Slip(**whose, slug=slug, mistake=id, message=mistakes[id])


def _standing(session: Session, account_id: str, slug: str) -> Standing:
    query = select(Review.outcome, Review.day).filter_by(account_id=account_id, slug=slug)
    standing = Standing(account_id=account_id, slug=slug, best=None, memory=None)
    for outcome, day in session.execute(query.order_by(Review.at)):
        standing.best = max(standing.best or 0, outcome.best)
        standing.memory = remember(standing.memory, outcome, day)
    return standing
