from typing import Annotated

from fastapi import APIRouter, Form, Response

from gradrill.base.database import now
from gradrill.base.errors import Invalid, Refusal
from gradrill.base.fields import validated
from gradrill.catalogue.versions import by_topic
from gradrill.reports.planner import choosing
from gradrill.reports.planner.progress import RECENT, progress
from gradrill.reports.planner.schemas import GoalIn
from gradrill.reports.planner.today import assume_zone, set_goal, today
from gradrill.web.dependencies import App, Box, User
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.exams.sittings import exams_of
from gradrill.work.models.exams import NOT_ENDED, Exam
from gradrill.work.rules.visibility import published

router = APIRouter()

_ZONE_COOKIE = "zone"  # which zone.js sets


@router.get("/today")
def today_page(visit: Visiting) -> Response:
    assume_zone(visit.database, visit.account, visit.request.cookies.get(_ZONE_COOKIE))
    plan = today(visit.database, visit.account)
    running = exams_of(visit.account).where(NOT_ENDED, Exam.ends_at > now())
    with visit.database.reading() as session:
        return visit.render(
            "today.html",
            today=plan,
            topics=by_topic(session.scalars(published(visit.account))),
            running=session.scalar(running.limit(1)),
        )


@router.post("/today")
def add_more(app: App, account: User) -> Response:
    today(app.database, account, more=True)
    return redirect("/today")


@router.post("/today/{slug}")
def open_item(app: App, account: User, slug: str) -> Response:
    return redirect(f"/attempts/{choosing.open_item(app, account, slug)}")


@router.post("/goal")
def change_goal(
    visit: Visiting,
    topics: Annotated[list[str], Form(default_factory=list)],
    exam_date: Box = "",
    minutes: Box = "",
    time_zone: Box = "UTC",
) -> Response:
    fields = {"exam_date": exam_date.strip() or None, "minutes": minutes, "time_zone": time_zone}
    with visit.database.reading() as session:
        is_all = by_topic(session.scalars(published(visit.account))).keys() == set(topics)
    try:
        if not topics:
            raise Invalid("Tick at least one topic.")
        goal = validated(GoalIn, fields | {"topics": [] if is_all else topics})
        set_goal(visit.database, visit.account, goal)
    except Refusal as refusal:
        return today_page(visit.showing(refusal))
    return redirect("/today")


@router.get("/progress")
def progress_page(visit: Visiting) -> Response:
    assume_zone(visit.database, visit.account, visit.request.cookies.get(_ZONE_COOKIE))
    return visit.render(
        "progress.html", progress=progress(visit.database, visit.account), recent=RECENT.days
    )
