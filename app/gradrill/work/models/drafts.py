from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gradrill.base.database import Base, Document
from gradrill.catalogue.answers import Answers


@dataclass(frozen=True)
class Edit:
    """The last change to one part of a draft: the revision that it made, and who sent it."""

    revision: int = 0
    sender: str = ""


class DraftState(Base):
    """What it takes to merge changes into an attempt's draft."""

    __tablename__ = "draft_states"

    attempt_id: Mapped[str] = mapped_column(
        ForeignKey("attempts.id", ondelete="CASCADE"), primary_key=True
    )
    edits: Mapped[dict[str, Edit]] = mapped_column(Document(dict[str, Edit]))  # by part
    sender: Mapped[str] = mapped_column(default="")  # of the last request
    sequence: Mapped[int] = mapped_column(default=0)  # its number among that sender's
    # The parts that would have changed, had they not come after the end of the sitting.
    held: Mapped[Answers] = mapped_column(default=dict)
    held_at: Mapped[datetime | None]
