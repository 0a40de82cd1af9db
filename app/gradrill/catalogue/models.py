from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.base.database import Base, Document, now
from gradrill_graders.checking.report import Report
from gradrill_graders.files.naming import Role
from gradrill_graders.files.pinning import Content, File, files_of, text_of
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
    source: Mapped[str] = mapped_column(deferred=True)  # pinned, if it has files
    digest: Mapped[str]
    info: Mapped[ProblemInfo] = mapped_column(Document(ProblemInfo))
    created_at: Mapped[datetime] = mapped_column(default=now)

    problem: Mapped[Problem] = relationship(lazy="joined", innerjoin=True)

    @property
    def text(self) -> str:
        """What its author wrote."""
        return text_of(self.source)

    @property
    def files(self) -> tuple[File, ...]:
        return files_of(self.source)

    @property
    def file_digests(self) -> dict[str, str]:
        return {file.name: file.content.digest for file in self.files}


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


class StoredFile(Base):
    """One content, however many versions have it and whatever they call it."""

    __tablename__ = "stored_files"

    digest: Mapped[str] = mapped_column(primary_key=True)  # SHA-256
    size: Mapped[int]
    picture: Mapped[str]  # its media type, if it can be shown
    whole: Mapped[bool] = mapped_column(default=False)  # once all its pieces are stored

    @property
    def content(self) -> Content:
        return Content(self.digest, self.size, self.picture)


class FilePiece(Base):
    """Files are kept in pieces, so that no query or transaction has to hold a large one."""

    __tablename__ = "file_pieces"

    digest: Mapped[str] = mapped_column(ForeignKey("stored_files.digest"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # from 0
    content: Mapped[bytes]


class AddedFile(Base):
    """An account has sent this content, so for a while it may name it by its digest."""

    __tablename__ = "added_files"

    account_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), primary_key=True)
    digest: Mapped[str] = mapped_column(
        ForeignKey("stored_files.digest"), primary_key=True, index=True
    )
    added_at: Mapped[datetime] = mapped_column(default=now)


class VersionFile(Base):
    """What a version's source is pinned to, as rows that can be searched."""

    __tablename__ = "version_files"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[Role] = mapped_column(String)
    digest: Mapped[str] = mapped_column(ForeignKey("stored_files.digest"), index=True)

    stored: Mapped[StoredFile] = relationship(lazy="joined", innerjoin=True)
