from urllib.parse import urlencode

from fastapi import APIRouter, Response

from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.base.times import time_on
from gradrill.web.dependencies import Posted, filled
from gradrill.web.filters import InSection, PageNumber
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.assignments import timing
from gradrill.work.assignments.schemas import MoreTimeIn
from gradrill.work.exams import announcements
from gradrill.work.exams.announcements import AnnouncementIn
from gradrill.work.exams.presence import LiveView
from gradrill.work.rules.places import view_for

router = APIRouter(prefix="/assignments/{id}")


@router.get("/live")
def live_page(
    visit: Visiting, id: str, section: InSection = "", page: PageNumber = 1, given: int = 0
) -> Response:
    with visit.database.reading() as session:
        assignment, view = view_for(session, visit.account, id, section)
        return visit.render(
            "exams/live.html",
            course=assignment.course,
            assignment=assignment,
            live=LiveView.of(session, assignment, view, page),
            announced=announcements.announced(session, id),
            view=view,
            sections=view.choices(session),
            page=page,
            time_on=time_on,
            given=given,
        )


@router.post("/announcements")
def announce(visit: Visiting, id: str, form: Posted) -> Response:
    try:
        given = validated(AnnouncementIn, filled(form))
        announcements.announce(visit.database, visit.account, id, given)
    except Refusal as refusal:
        return live_page(visit.showing(refusal), id)
    return redirect(f"/assignments/{id}/live")


@router.post("/announcements/{announcement}/delete")
def withdraw_announcement(visit: Visiting, id: str, announcement: str) -> Response:
    announcements.withdraw(visit.database, visit.account, id, announcement)
    return redirect(f"/assignments/{id}/live")


@router.post("/more-time")
def give_more_time(visit: Visiting, id: str, form: Posted) -> Response:
    try:
        given = validated(MoreTimeIn, filled(form))
        students = timing.give_more_time(visit.database, visit.account, id, given)
    except Refusal as refusal:
        return live_page(visit.showing(refusal), id)
    query = urlencode({"section": given.section, "given": students})
    return redirect(f"/assignments/{id}/live?{query}")
