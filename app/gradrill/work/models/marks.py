from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, String, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.accounts.models import Account
from gradrill.base.database import Base, Document, now
from gradrill_graders.reports import ByHand, SchemePoint

# Why a mark is not final, if it is not.
Unsettled = Literal["running", "interrupted", "grading", "marking", "fault"]
_FEW = text("unsettled IS NOT NULL")


@dataclass(frozen=True)
class Improvement:
    """A try that beat all before it."""

    at: datetime
    number: int
    score: float


class Result(Base):
    """An attempt's tally and points, which the ledger keeps, so that no gradebook reads answers."""

    __tablename__ = "results"
    __table_args__ = (
        Index(None, "assignment_id", "account_id"),
        Index(None, "assignment_id", "unsettled", sqlite_where=_FEW, postgresql_where=_FEW),
    )

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"))
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    place: Mapped[int]
    points: Mapped[float]
    late: Mapped[bool]
    unsettled: Mapped[Unsettled | None] = mapped_column(String)
    improvements: Mapped[list[Improvement]] = mapped_column(Document(list[Improvement]))


class Override(Base):
    """Appended, never overwritten. The last for a question, or for the whole, is the mark."""

    __tablename__ = "overrides"
    __table_args__ = (Index(None, "assignment_id", "member_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"))
    member_id: Mapped[str] = mapped_column(ForeignKey("members.id"))
    place: Mapped[int | None]  # None for the whole assignment
    points: Mapped[float | None]  # None takes back the one before
    out_of: Mapped[float]  # as it was then, so that the override keeps its share if that changes
    reason: Mapped[str]
    by_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))
    at: Mapped[datetime] = mapped_column(default=now)

    by: Mapped[Account | None] = relationship()


@dataclass(frozen=True)
class Amendment:
    """A course's change to one point of a scheme. Empty words or no marks leave the author's."""

    id: str
    text: str = ""
    marks: float = 0
    dropped: bool = False
    added: bool = False
    # In a pile, the author's scheme that `id` is of. Another version may number its points anew.
    among: tuple[SchemePoint, ...] = ()


@dataclass(frozen=True)
class Basis:
    """With its ticks and the variant's scheme, all that a written answer's score comes from."""

    amendments: tuple[Amendment, ...] = ()
    adjustment: float = 0  # in the part's marks


class HandMark(Base):
    """A person's mark for one answer to one part. The ledger lays it over every grade of that."""

    __tablename__ = "hand_marks"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)  # `answer_digest` of the part's text
    score: Mapped[float]  # from 0 to 1. With a basis, it is worked out again as the scheme changes.
    basis: Mapped[Basis | None] = mapped_column(Document(Basis))
    how: Mapped[ByHand] = mapped_column(Document(ByHand))
    by_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))
    at: Mapped[datetime] = mapped_column(default=now)
