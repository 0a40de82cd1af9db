"""The marking desk. It holds no marks of its own: a sheet only repeats what its grade says."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.base.database import Base, Document, new_id, now
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marks import Amendment


def _going_with(key: str) -> ForeignKey:
    return ForeignKey(key, ondelete="CASCADE")


def _someone() -> ForeignKey:
    return ForeignKey("accounts.id", ondelete="SET NULL")


class Pile(Base):
    """A class's answers to one part of one problem in an assignment."""

    __tablename__ = "piles"
    __table_args__ = (UniqueConstraint("assignment_id", "place", "slug", "part"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    assignment_id: Mapped[str] = mapped_column(_going_with("assignments.id"))
    place: Mapped[int]
    slug: Mapped[str]
    part: Mapped[str]
    position: Mapped[int]  # of the part in its question
    kind: Mapped[str]
    title: Mapped[str]
    amendments: Mapped[list[Amendment]] = mapped_column(Document(list[Amendment]), default=list)

    assignment: Mapped[Assignment] = relationship()


class Sheet(Base):
    """One student's answer in a pile. Its id says nothing of whose it is."""

    __tablename__ = "sheets"
    __table_args__ = (
        UniqueConstraint("attempt_id", "pile_id", "digest"),
        Index(None, "pile_id", "likeness"),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    pile_id: Mapped[str] = mapped_column(_going_with("piles.id"))
    attempt_id: Mapped[str] = mapped_column(_going_with("attempts.id"))
    account_id: Mapped[str] = mapped_column(_going_with("accounts.id"))
    submission_id: Mapped[str] = mapped_column(_going_with("submissions.id"), index=True)
    digest: Mapped[str]  # as a hand mark has it
    likeness: Mapped[str]  # shared by twins: the same answer to the same question and scheme
    apart: Mapped[bool] = mapped_column(default=False)  # from its twins, for good
    wanted: Mapped[bool] = mapped_column(default=False)  # not replaced, nor here only for a query
    score: Mapped[float | None]  # once a person has marked it
    comment: Mapped[str] = mapped_column(default="")

    holder_id: Mapped[str | None] = mapped_column(_someone())  # the last marker to have it
    taken_at: Mapped[datetime | None]
    held_until: Mapped[datetime | None]

    pile: Mapped[Pile] = relationship()
    attempt: Mapped[Attempt] = relationship()
    submission: Mapped[Submission] = relationship()


class Sorting(Base):
    """The last of an attempt's gradings that its sheets take account of."""

    __tablename__ = "sortings"

    attempt_id: Mapped[str] = mapped_column(_going_with("attempts.id"), primary_key=True)
    grading_id: Mapped[int]


class Query(Base):
    """A student's question about their mark for one part, and the reply."""

    __tablename__ = "queries"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    attempt_id: Mapped[str] = mapped_column(_going_with("attempts.id"), index=True)
    part: Mapped[str]
    sheet_id: Mapped[str] = mapped_column(_going_with("sheets.id"), index=True)
    text: Mapped[str]
    asked_at: Mapped[datetime] = mapped_column(default=now)
    reply: Mapped[str | None]
    replied_at: Mapped[datetime | None]
    replier_id: Mapped[str | None] = mapped_column(_someone())

    sheet: Mapped[Sheet] = relationship()
