from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gradrill.base.database import Base, new_id, now


class Exam(Base):
    """One student's sitting of a paper: a mock, unless it belongs to an assignment."""

    __tablename__ = "exams"
    __table_args__ = (
        UniqueConstraint("account_id", "idempotency_key"),
        Index(None, "assignment_id", "account_id"),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    assignment_id: Mapped[str | None] = mapped_column(ForeignKey("assignments.id"))
    title: Mapped[str]
    time_limit_seconds: Mapped[int]
    started_at: Mapped[datetime]
    ends_at: Mapped[datetime]  # brought forward if the student finishes early
    closed: Mapped[bool] = mapped_column(default=False, index=True)  # its drafts are handed in
    stopped: Mapped[bool] = mapped_column(default=False)  # by a person, rather than by the clock
    interrupted_at: Mapped[datetime | None]  # by an outage, until an instructor decides
    handed_over: Mapped[bool] = mapped_column(default=False)  # since then, by its browser
    on_paper: Mapped[bool] = mapped_column(default=False)  # to be printed, and never marked
    reopened: Mapped[bool] = mapped_column(default=False)  # by an instructor
    released: Mapped[bool] = mapped_column(default=False)  # once, if no longer
    idempotency_key: Mapped[str | None]
    saved_at: Mapped[datetime | None]
    seen_at: Mapped[datetime | None]  # when its browser was last known to be in touch

    @property
    def interrupted(self) -> bool:
        return self.interrupted_at is not None

    @property
    def has_ended(self) -> bool:
        """Whatever the clock says, since a clock can go back."""
        return self.closed or self.stopped or self.interrupted

    @property
    def seconds_left(self) -> float:
        if self.has_ended:
            return 0
        return max((self.ends_at - now()).total_seconds(), 0)


NOT_ENDED = ~Exam.closed & ~Exam.stopped & Exam.interrupted_at.is_(None)


class Announcement(Base):
    """What the staff have told everyone who sits an exam."""

    __tablename__ = "announcements"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    assignment_id: Mapped[str] = mapped_column(
        ForeignKey("assignments.id", ondelete="CASCADE"), index=True
    )
    text: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)
