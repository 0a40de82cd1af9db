from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import ValidationError

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Invalid, Refusal
from gradrill.catalogue.versions import by_topic
from gradrill.reports.planner import choosing
from gradrill.reports.planner.progress import RECENT, progress
from gradrill.reports.planner.schemas import GoalIn
from gradrill.reports.planner.today import set_goal, today
from gradrill.web.callers import User
from gradrill.web.context import App
from gradrill.web.rendering import redirect, render
from gradrill.work.exams.sittings import exams_of
from gradrill.work.models.exams import Exam
from gradrill.work.rules.visibility import published

router = APIRouter()

Field = Annotated[str, Form()]
_ADVICE = {
    "exam_date": "Give the exam's date as year-month-day, or leave it empty.",
    "minutes": "Give from 5 to 600 minutes a day.",
}


@router.get("/today")
def today_page(request: Request, app: App, account: User) -> Response:
    return _today_page(request, app, account)


@router.post("/today")
def add_more(app: App, account: User) -> Response:
    today(app.database, account, more=True)
    return redirect("/today")


@router.post("/today/{slug}")
def open_item(app: App, account: User, slug: str) -> Response:
    return redirect(f"/attempts/{choosing.open_item(app, account, slug).id}")


@router.post("/goal")
def change_goal(
    request: Request,
    app: App,
    account: User,
    topics: Annotated[list[str], Form(default_factory=list)],
    exam_date: Field = "",
    minutes: Field = "",
    time_zone: Field = "UTC",
) -> Response:
    fields = {"exam_date": exam_date.strip() or None, "minutes": minutes, "time_zone": time_zone}
    typed = fields | {"topics": topics}
    try:
        if not topics:
            raise Invalid("Tick at least one topic.")
        set_goal(app.database, account, GoalIn.model_validate(typed))
    except ValidationError as error:
        fault = error.errors()[0]
        advice = _ADVICE.get(str(fault["loc"][0]), fault["msg"])
        return _today_page(request, app, account, Invalid(advice), typed)
    except Refusal as refusal:
        return _today_page(request, app, account, refusal, typed)
    return redirect("/today")


@router.get("/progress")
def progress_page(request: Request, app: App, account: User) -> Response:
    return render(
        request, "progress.html", progress=progress(app.database, account), recent=RECENT.days
    )


def _today_page(
    request: Request,
    app: App,
    account: Account,
    refusal: Refusal | None = None,
    typed: object = None,
) -> Response:
    plan = today(app.database, account)
    with app.database.reading() as session:
        return render(
            request,
            "today.html",
            refusal,
            today=plan,
            typed=typed,
            topics=by_topic(session.scalars(published(account))),
            running=session.scalar(exams_of(account).where(Exam.ends_at > now()).limit(1)),
        )
