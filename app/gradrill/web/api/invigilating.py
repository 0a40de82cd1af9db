from fastapi import APIRouter
from pydantic import BaseModel, Field

from gradrill.web.dependencies import App, User
from gradrill.web.filters import InSection, PageNumber
from gradrill.work.assignments import timing
from gradrill.work.assignments.schemas import MoreTimeIn
from gradrill.work.exams import announcements, sittings
from gradrill.work.exams.announcements import AnnouncementIn, AnnouncementOut
from gradrill.work.exams.presence import LiveView
from gradrill.work.rules.places import assignment_for, view_for

router = APIRouter(tags=["Homework and exams"])


class MoreTimeOut(BaseModel):
    students: int = Field(description="How many were given it.")


@router.get("/assignments/{id}/live")
def get_live_view(
    app: App, account: User, id: str, section: InSection = "", page: PageNumber = 1
) -> LiveView:
    """Who has started an exam, when each last saved, and who is offline."""
    with app.database.reading() as session:
        return LiveView.of(session, *view_for(session, account, id, section), page)


@router.post("/assignments/{id}/more-time")
def give_more_time(app: App, account: User, id: str, body: MoreTimeIn) -> MoreTimeOut:
    """To everyone who is sitting the exam, or could start it now."""
    return MoreTimeOut(students=timing.give_more_time(app.database, account, id, body))


@router.get("/assignments/{id}/announcements")
def list_announcements(app: App, account: User, id: str) -> list[AnnouncementOut]:
    """Newest first."""
    with app.database.reading() as session:
        return announcements.announced(session, assignment_for(session, account, id, "mark").id)


@router.post("/assignments/{id}/announcements", status_code=201)
def announce(app: App, account: User, id: str, body: AnnouncementIn) -> AnnouncementOut:
    """It is shown in every sitting of the exam, and in those that start later."""
    return announcements.announce(app.database, account, id, body)


@router.delete("/assignments/{id}/announcements/{announcement}", status_code=204)
def withdraw_announcement(app: App, account: User, id: str, announcement: str) -> None:
    announcements.withdraw(app.database, account, id, announcement)


@router.get("/exams/{id}/announcements")
def list_own_announcements(app: App, account: User, id: str) -> list[AnnouncementOut]:
    """Those of your own sitting, newest first."""
    with app.database.reading() as session:
        exam = sittings.own_exam(session, account, id)
        return announcements.announced(session, exam.assignment_id)
