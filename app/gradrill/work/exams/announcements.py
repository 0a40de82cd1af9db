"""What the staff tell everyone who is sitting an exam."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Invalid
from gradrill.base.fields import Out
from gradrill.work.models.exams import Announcement
from gradrill.work.rules.places import assignment_for

MAX_ANNOUNCEMENTS = 50
MAX_LENGTH = 2000


class AnnouncementIn(BaseModel, extra="forbid"):
    text: Annotated[str, StringConstraints(strip_whitespace=True)] = Field(
        min_length=1, max_length=MAX_LENGTH, description="In Markdown."
    )


class AnnouncementOut(Out):
    id: str
    text: str
    at: datetime


def announced(session: Session, assignment_id: str | None) -> list[AnnouncementOut]:
    """Newest first. A mock has none."""
    query = select(Announcement).filter_by(assignment_id=assignment_id)
    found = session.scalars(query.order_by(Announcement.at.desc())) if assignment_id else ()
    return list(map(AnnouncementOut.model_validate, found))


def announce(
    database: Database, account: Account, id: str, given: AnnouncementIn
) -> AnnouncementOut:
    with database.writing() as session:
        if assignment_for(session, account, id, "set work").kind != "exam":
            raise Invalid("Only an exam has announcements. Change the instructions instead.")
        if len(announced(session, id)) >= MAX_ANNOUNCEMENTS:
            raise Conflict(f"An exam can have {MAX_ANNOUNCEMENTS} announcements. Withdraw one.")
        session.add(made := Announcement(assignment_id=id, text=given.text))
    return AnnouncementOut.model_validate(made)


def withdraw(database: Database, account: Account, id: str, announcement_id: str) -> None:
    """Doing so again changes nothing."""
    with database.writing() as session:
        assignment_for(session, account, id, "set work")
        if (made := session.get(Announcement, announcement_id)) and made.assignment_id == id:
            session.delete(made)
