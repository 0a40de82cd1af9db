from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.base.database import Base, Document, now
from gradrill_graders.checking.report import Report
from gradrill_graders.reports import ProblemInfo

Audience = Literal["everyone", "courses"]
Status = Literal["draft", "published", "retired"]


class Problem(Base):
    __tablename__ = "problems"

    slug: Mapped[str] = mapped_column(primary_key=True)
    published: Mapped[int | None]  # the number of the version that new attempts get
    owner_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))  # None if built in
    latest: Mapped[int]
    audience: Mapped[Audience] = mapped_column(String, default="courses")  # of its last publication
    retired: Mapped[bool] = mapped_column(default=False)
    # Its author last asked for "courses", though that version may not have passed the check.
    going_private: Mapped[bool] = mapped_column(default=False)

    @property
    def default_audience(self) -> Audience:
        return "courses" if self.going_private else self.audience

    @property
    def status(self) -> Status:
        return "published" if self.published else "retired" if self.retired else "draft"


class Version(Base):
    """Never changed once stored, so that an attempt is always marked as it was set."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("slug", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(ForeignKey("problems.slug"))
    number: Mapped[int]
    source: Mapped[str] = mapped_column(deferred=True)
    digest: Mapped[str]
    info: Mapped[ProblemInfo] = mapped_column(Document(ProblemInfo))
    created_at: Mapped[datetime] = mapped_column(default=now)

    problem: Mapped[Problem] = relationship(lazy="joined", innerjoin=True)


class Publication(Base):
    """Appended, never overwritten: who has been allowed which version, in order."""

    __tablename__ = "publications"

    id: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    audience: Mapped[Audience] = mapped_column(String)


class PublishingCheck(Base):
    """The last publishing check of a version. One that is pending resumes after a restart."""

    __tablename__ = "checks"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    pending: Mapped[bool]
    publish_to: Mapped[Audience | None] = mapped_column(String)  # if it passes
    report: Mapped[Report | None] = mapped_column(Document(Report))

    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)
