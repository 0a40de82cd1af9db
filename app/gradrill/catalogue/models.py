from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gradrill.database import Base, Document, now
from gradrill_graders.reports import ProblemInfo


class Problem(Base):
    __tablename__ = "problems"

    slug: Mapped[str] = mapped_column(primary_key=True)
    published: Mapped[int | None]  # the number of the version that new attempts get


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
