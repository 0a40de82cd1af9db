"""Summaries of marked work, which `notes.py` keeps."""

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from gradrill.base.database import Base


class FirstTry(Base):
    """The first answer to each part that has been marked, which feedback had not yet helped."""

    __tablename__ = "first_tries"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    assignment_id: Mapped[str] = mapped_column(index=True)
    account_id: Mapped[str]
    place: Mapped[int]
    slug: Mapped[str]
    score: Mapped[float]
    # JSON objects, as text so that a whole class's are decoded in one call.
    parts: Mapped[str]  # each one's score
    traits: Mapped[str]  # of its variant


class Miss(Base):
    """One way in which a part went wrong, once for each attempt."""

    __tablename__ = "misses"
    __table_args__ = (Index(None, "assignment_id", "named", "slug", "part", "label", "account_id"),)

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    named: Mapped[bool] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)  # a mistake's id, or else a description
    assignment_id: Mapped[str]
    account_id: Mapped[str]
    slug: Mapped[str]
    submission_id: Mapped[str]
