from fastapi import APIRouter, Request, Response

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Refusal
from gradrill.catalogue.authoring import own_problems
from gradrill.catalogue.models import Problem, Version
from gradrill.catalogue.versions import published
from gradrill.courses import members as service
from gradrill.courses.schemas import CourseChange, CourseIn
from gradrill.reports.planner.schemas import time_zones
from gradrill.reports.summaries import catch_up
from gradrill.web.callers import Instructor, User
from gradrill.web.context import App, Context
from gradrill.web.forms import Posted, filled, validated
from gradrill.web.rendering import redirect, render
from gradrill.work.assignments import setting as assignments
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.enrolment import settings as actions

router = APIRouter(prefix="/courses")


@router.get("")
def courses_page(request: Request, app: App, account: User) -> Response:
    return _index(request, app, account, {})


@router.post("")
def create_from_page(request: Request, app: App, account: Instructor, form: Posted) -> Response:
    try:
        id = actions.create(app, account, validated(CourseIn, filled(form)))
    except Refusal as refusal:
        return _index(request, app, account, filled(form), refusal)
    return redirect(f"/courses/{id}")


@router.get("/{id}")
def course_page(request: Request, app: App, account: User, id: str) -> Response:
    catch_up(app.database, account.id)
    with app.database.reading() as session:
        member = service.membership(session, account, id)
        course, work = member.course, session.scalars(assignments.of_course(id)).all()
        if member.role == "instructor":
            return render(
                request,
                "courses/teaching.html",
                course=course,
                now=now(),
                students=len(service.students(session, id)),
                started={a: assignments.count_started(session, a) for a in work},
            )
        practice = published(account).where(Version.slug.in_(service.practice(session, course)))
        return render(
            request,
            "courses/taking.html",
            course=course,
            member=member,
            work=[WorkOut.of(session, assignment, member) for assignment in work],
            practice=session.scalars(practice).all(),
        )


@router.get("/{id}/settings")
def settings_page(request: Request, app: App, account: Instructor, id: str) -> Response:
    return _settings(request, app, account, id)


@router.post("/{id}/settings")
def change_from_page(
    request: Request, app: App, account: Instructor, id: str, form: Posted
) -> Response:
    ticked = {"practice": form.getlist("practice")} if "title" in form else {}
    try:
        actions.change(app, account, id, validated(CourseChange, {**filled(form), **ticked}))
    except Refusal as refusal:
        return _settings(request, app, account, id, refusal)
    return redirect(f"/courses/{id}/roster" if "join_link" in form else f"/courses/{id}")


def _index(
    request: Request,
    app: Context,
    account: Account,
    typed: dict[str, str],
    refusal: Refusal | None = None,
) -> Response:
    with app.database.reading() as session:
        places = session.scalars(service.memberships(account.id)).all()
        return render(
            request, "courses/index.html", refusal, places=places, typed=typed, zones=time_zones()
        )


def _settings(
    request: Request, app: Context, account: Account, id: str, refusal: Refusal | None = None
) -> Response:
    with app.database.reading() as session:
        course = service.taught(session, account, id)
        private = own_problems(account).where(Problem.published > 0, Problem.audience == "courses")
        offered = service.practice(session, course)
        return render(
            request,
            "courses/settings.html",
            refusal,
            course=course,
            zones=time_zones(),
            offered=offered,
            private=sorted({*offered, *(version.slug for version in session.scalars(private))}),
        )
