from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.base.database import Base, Document
from gradrill.catalogue.models import Audience, Version
from gradrill_graders.checking.report import Report


class Check(Base):
    """The last publishing check of a version. One that is pending resumes after a restart."""

    __tablename__ = "checks"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    pending: Mapped[bool]
    publish_to: Mapped[Audience | None] = mapped_column(String)  # if it passes
    report: Mapped[Report | None] = mapped_column(Document(Report))

    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)
