from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gradrill.base.database import Base, now


class UploadedPage(Base):
    """A photograph, or one page of a PDF. It never changes, since a digest names it."""

    __tablename__ = "uploaded_pages"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)  # SHA-256 of the file as it was sent
    number: Mapped[int] = mapped_column(primary_key=True)  # from 1
    width: Mapped[int]
    height: Mapped[int]
    received_at: Mapped[datetime] = mapped_column(default=now)
    # Last, or SQLite would read through it to reach the other columns.
    jpeg: Mapped[bytes] = mapped_column(deferred=True)
