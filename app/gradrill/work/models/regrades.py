from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.base.database import Base, Document, new_id, now
from gradrill.catalogue.models import Version
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill_graders.reports import Grade, Variant
from gradrill_graders.verdicts import percent

Status = Literal["comparing", "ready", "applying", "applied"]
Outcome = Literal["changed", "skipped", "unchanged"]


@dataclass(frozen=True)
class Change:
    """A score is None where there is no mark."""

    submission: str
    before: float | None
    after: float | None

    def __str__(self) -> str:
        marks = ("no mark" if s is None else percent(s) for s in (self.before, self.after))
        return " → ".join(marks)


@dataclass(frozen=True)
class Marking:
    variant: Variant
    grades: dict[str, Grade]  # by submission


class Regrade(Base):
    __tablename__ = "regrades"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    assignment_id: Mapped[str | None] = mapped_column(ForeignKey("assignments.id"))  # if only that
    status: Mapped[Status] = mapped_column(String, default="comparing")
    reason: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime] = mapped_column(default=now)

    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)
    assignment: Mapped[Assignment | None] = relationship()

    @property
    def busy(self) -> bool:
        return self.status in ("comparing", "applying")


class Proposal(Base):
    """What a regrade does to one attempt. What is applied is exactly what the dry run showed."""

    __tablename__ = "proposals"

    regrade_id: Mapped[str] = mapped_column(ForeignKey("regrades.id"), primary_key=True)
    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))  # that it was on
    outcome: Mapped[Outcome] = mapped_column(String)
    cause: Mapped[str] = mapped_column(default="")  # of being skipped
    reworded: Mapped[bool] = mapped_column(default=False)
    changes: Mapped[list[Change]] = mapped_column(Document(list[Change]), default=list)
    points_before: Mapped[float | None]  # in work for credit
    points_after: Mapped[float | None]
    # Kept until it is applied.
    marking: Mapped[Marking | None] = mapped_column(Document(Marking), deferred=True)

    attempt: Mapped[Attempt] = relationship()
