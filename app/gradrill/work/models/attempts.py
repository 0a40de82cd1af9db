from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Literal

from sqlalchemy import BigInteger, ForeignKey, Index, String, UniqueConstraint, text
from sqlalchemy.orm import Mapped, joinedload, mapped_column, relationship
from sqlalchemy.orm.interfaces import ORMOption

from gradrill.base.database import Base, Document, new_id, now
from gradrill.catalogue.answers import Answers
from gradrill.catalogue.models import Version
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.exams import Exam
from gradrill_graders.reports import Grade, PartHelp, Variant
from gradrill_graders.verdicts import Verdict

AttemptKind = Literal["practice", "mock", "homework", "exam"]
# What is to be found next about wrong code. Its mistakes are named first, and then its lines.
Owed = Literal["mistakes", "lines"]

_QUEUED = text("explain_at IS NOT NULL")

BEFORE_RELEASE = "Marked by hand, before marks were released."


@dataclass(frozen=True)
class Helped:
    """The help that a student has taken with a question, or with one part."""

    hints: int = 0
    gave_up_at: datetime | None = None


class Attempt(Base):
    __tablename__ = "attempts"
    __table_args__ = (
        Index(None, "account_id", "created_at"),
        Index(None, "summarised", "account_id"),
        Index(None, "assignment_id", "account_id", "place", unique=True),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    kind: Mapped[AttemptKind] = mapped_column(String, default="practice")
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    variant: Mapped[Variant] = mapped_column(Document(Variant))
    draft: Mapped[Answers] = mapped_column(default=dict)
    draft_revision: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    regrade_reason: Mapped[str | None]  # why it was last moved to another version
    hints_seen: Mapped[int] = mapped_column(default=0)
    gave_up_at: Mapped[datetime | None]
    helped: Mapped[dict[str, Helped]] = mapped_column(Document(dict[str, Helped]), default=dict)
    # Whether the planner and insight have it as it now stands. The ledger clears this.
    summarised: Mapped[bool] = mapped_column(default=False)
    withheld: Mapped[bool] = mapped_column(default=False)  # from the planner, when summarised

    assignment_id: Mapped[str | None] = mapped_column(ForeignKey("assignments.id"))
    # The assignment, if one of its staff is trying it as a student would. No record has this.
    trial_of: Mapped[str | None]
    exam_id: Mapped[str | None] = mapped_column(ForeignKey("exams.id"), index=True)
    place: Mapped[int | None]  # in its exam or homework, from 1
    marks: Mapped[int | None]  # that it is worth there
    flagged: Mapped[bool] = mapped_column(default=False)
    late_drafts: Mapped[list[Answers]] = mapped_column(Document(list[Answers]), default=list)

    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)
    exam: Mapped[Exam | None] = relationship(lazy="joined")
    assignment: Mapped[Assignment | None] = relationship()

    @property
    def for_credit(self) -> bool:
        return self.kind in ("homework", "exam") and not self.trial_of

    @property
    def is_timed(self) -> bool:
        """Then its draft is its answer, and is handed in when its sitting ends."""
        return self.kind in ("mock", "exam")

    def help(self, part: str | None) -> Helped:
        """With None, the help taken with the question as a whole."""
        return self.helped.get(part, Helped()) if part else Helped(self.hints_seen, self.gave_up_at)

    def hints(self, part: str | None) -> tuple[tuple[str, ...], int]:
        """All that there are, and how many have been seen."""
        offered = self.variant.help.get(part, PartHelp()) if part else self.variant
        return offered.hints, self.help(part).hints


class Submission(Base):
    """This table is the truth about what remains to be graded, and to be explained."""

    __tablename__ = "submissions"
    __table_args__ = (
        UniqueConstraint("attempt_id", "idempotency_key"),
        Index(None, "attempt_id", "digest"),
        Index(None, "explain_at", sqlite_where=_QUEUED, postgresql_where=_QUEUED),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"))
    answers: Mapped[Answers]
    digest: Mapped[str]
    # Those that were checked, unless it was a try at all. The rest have the answers sent before.
    parts: Mapped[list[str] | None] = mapped_column(Document(list[str]))
    seed: Mapped[int] = mapped_column(BigInteger)
    idempotency_key: Mapped[str | None]
    received_at: Mapped[datetime] = mapped_column(default=now)
    pending: Mapped[bool] = mapped_column(default=True, index=True)
    claimed_until: Mapped[datetime | None]  # by a process that means to grade it
    setbacks: Mapped[int] = mapped_column(default=0)  # times that the sandbox has failed on it
    owed: Mapped[Owed | None] = mapped_column(String)
    explain_at: Mapped[datetime | None]  # from when that may be found without being asked for

    gradings: Mapped[list["Grading"]] = relationship(order_by="Grading.id", lazy="joined")

    @property
    def grade(self) -> Grade | None:
        return self.gradings[-1].grade if self.gradings else None

    @property
    def history(self) -> list["Grading"]:
        """Its gradings, less those that a marker replaced before the student could see them."""
        kept = [old for old, new in pairwise(self.gradings) if new.reason != BEFORE_RELEASE]
        return kept + self.gradings[-1:]

    @property
    def replaced(self) -> "Grading | None":
        """The last grading whose mark was not the present one."""
        marks = {(g.verdict, g.score): g for g in self.history if g.verdict != "awaiting"}
        others = sorted(marks.values(), key=lambda grading: grading.id)[:-1]
        return others[-1] if others else None

    @property
    def reason(self) -> str | None:
        """Why its mark changed, if it has."""
        replaced, history = self.replaced, self.history
        return history[history.index(replaced) + 1].reason if replaced else None


class Grading(Base):
    """Appended, and changed only to add its explanation. A submission's last one is its grade."""

    __tablename__ = "gradings"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(ForeignKey("submissions.id"), index=True)
    verdict: Mapped[Verdict] = mapped_column(String)
    score: Mapped[float]
    grade: Mapped[Grade] = mapped_column(Document(Grade))
    graded_at: Mapped[datetime] = mapped_column(default=now)
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    reason: Mapped[str | None]  # for a regrade


def owed_on(grade: Grade) -> Owed | None:
    """A grade that is new to a submission may have come with some of its explanation."""
    if not grade.can_be_explained or grade.pointed_lines:
        return None
    return "lines" if any(p.mistakes for p in grade.parts if p.failed_tests) else "mistakes"


def with_source() -> ORMOption:
    """Loads an attempt's problem file along with it."""
    return joinedload(Attempt.version).undefer(Version.source)
