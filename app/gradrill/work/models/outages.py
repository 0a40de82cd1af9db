from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, String, func, select
from sqlalchemy.orm import Mapped, mapped_column

from gradrill.base.database import Base, new_id

Decision = Literal["mark", "give_time", "let_stand"]


class Heartbeat(Base):
    """When one server process was last serving."""

    __tablename__ = "heartbeats"

    process: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]


class Outage(Base):
    """A time in which no server was serving, and which cost someone time in this assignment."""

    __tablename__ = "outages"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    assignment_id: Mapped[str] = mapped_column(
        ForeignKey("assignments.id", ondelete="CASCADE"), index=True
    )
    began_at: Mapped[datetime]
    ended_at: Mapped[datetime]
    holds: Mapped[bool] = mapped_column(default=False)  # its marks and solutions, while undecided
    decision: Mapped[Decision | None] = mapped_column(String)


# Every outage before this moment has been recorded. Nothing is known of the time since.
SERVED_UNTIL = select(func.max(Heartbeat.at)).scalar_subquery()
HOLDING = Outage.holds & Outage.decision.is_(None)
