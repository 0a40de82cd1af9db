"""A student as the planner sees them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from sqlalchemy import select

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.catalogue.models import Version
from gradrill.catalogue.versions import by_topic
from gradrill.reports.planner.attempts import Work
from gradrill.reports.planner.memory import Memory
from gradrill.reports.planner.models import Goal, Standing, default_goal
from gradrill.reports.planner.planning import Candidate
from gradrill.reports.summaries import summarise, summarise_releases
from gradrill.work.rules.visibility import published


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

    def finished_today(self, slug: str) -> Work | None:
        work = self.standings[slug].finished if slug in self.standings else None
        return work if work and self.goal.day_of(work.at) >= self.today else None

    def unfinished(self, slug: str) -> Work | None:
        """The practice attempt that they last worked on, if there is more to do in it."""
        work = self.standings[slug].latest if slug in self.standings else None
        return work if work and not work.finished else None

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Those in the goal's topics."""
        return [
            Candidate(slug, version.info.topic, version.info.kind, version.info.minutes)
            for slug, version in self.versions.items()
            if version.info.topic in (self.goal.topics or [version.info.topic])
        ]


def student(database: Database, account: Account) -> Student:
    summarise(database, account.id)
    summarise_releases(database, account.id)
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
