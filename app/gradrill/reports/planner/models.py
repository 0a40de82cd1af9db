"""A goal is the student's own. The rest is worked out from their attempts, by `notes.py`."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from gradrill.base.database import Base, Document
from gradrill.reports.planner.attempts import Work
from gradrill.reports.planner.memory import Memory, Outcome
from gradrill.reports.planner.planning import Pick
from gradrill.reports.planner.schemas import GoalIn


class Goal(Base):
    __tablename__ = "goals"

    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    exam_date: Mapped[date | None]
    topics: Mapped[list[str]] = mapped_column(Document(list[str]))  # none means all
    minutes: Mapped[int]
    time_zone: Mapped[str]
    chosen: Mapped[bool]  # by the student, and not just the default
    # A day's plan is kept, so that it does not shift as the student works through it.
    planned_for: Mapped[date | None]
    picks: Mapped[list[Pick]] = mapped_column(Document(list[Pick]), default=list)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(ZoneInfo(self.time_zone)).date()


def default_goal(account_id: str) -> Goal:
    return Goal(account_id=account_id, chosen=False, picks=[], **dict(GoalIn()))


class Review(Base):
    """An attempt that has had a mark, or been given up."""

    __tablename__ = "reviews"
    __table_args__ = (
        Index(None, "account_id", "slug", "at"),
        Index(None, "account_id", "day", "mark", "self_marked"),
    )

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    slug: Mapped[str]
    at: Mapped[datetime]
    day: Mapped[date]
    mark: Mapped[float]  # unaided
    self_marked: Mapped[bool]
    outcome: Mapped[Outcome] = mapped_column(Document(Outcome))


class Slip(Base):
    """A named mistake, once for each attempt. Its name means one thing only within its part."""

    __tablename__ = "slips"
    __table_args__ = (Index(None, "account_id", "slug", "part", "mistake", "at"),)

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    mistake: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    slug: Mapped[str]
    at: Mapped[datetime]
    message: Mapped[str]
    submission_id: Mapped[str]


class Standing(Base):
    """Where a student stands on a problem that they have opened."""

    __tablename__ = "standings"

    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    slug: Mapped[str] = mapped_column(primary_key=True)
    best: Mapped[float | None]
    memory: Mapped[Memory | None] = mapped_column(Document(Memory))
    latest: Mapped[Work | None] = mapped_column(Document(Work))  # in practice
    finished: Mapped[Work | None] = mapped_column(Document(Work))  # the last to be, of any kind
