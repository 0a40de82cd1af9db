from fastapi import APIRouter, Request, Response

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Refusal
from gradrill.base.fields import time_zones, validated
from gradrill.courses import members
from gradrill.courses.schemas import CourseChange, CourseIn
from gradrill.web.callers import User
from gradrill.web.context import App
from gradrill.web.forms import Posted, filled
from gradrill.web.rendering import redirect, render
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.assignments.setting import count_started
from gradrill.work.enrolment.settings import change_settings, offerable, offered, practice_for
from gradrill.work.rules.places import of_course

router = APIRouter(prefix="/courses")


@router.get("")
def courses_page(request: Request, app: App, account: User) -> Response:
    return _index(request, app, account, {})


@router.post("")
def create_from_page(request: Request, app: App, account: User, form: Posted) -> Response:
    try:
        id = members.create_course(app, account, validated(CourseIn, filled(form)))
    except Refusal as refusal:
        return _index(request, app, account, filled(form), refusal)
    return redirect(f"/courses/{id}")


@router.get("/{id}")
def course_page(request: Request, app: App, account: User, id: str) -> Response:
    with app.database.reading() as session:
        member = members.place_in(session, account, id, "see the course")
        course, work = member.course, session.scalars(of_course(id)).all()
        if member.can("set work"):
            return render(
                request,
                "courses/teaching.html",
                course=course,
                now=now(),
                students=len(members.students(session, id)),
                started={a: count_started(session, a) for a in work},
            )
        return render(
            request,
            "courses/taking.html",
            course=course,
            member=member,
            work=[WorkOut.of(session, assignment, member) for assignment in work],
            practice=practice_for(session, account, course),
        )


@router.get("/{id}/settings")
def settings_page(request: Request, app: App, account: User, id: str) -> Response:
    return _settings(request, app, account, id)


@router.post("/{id}/settings")
def change_from_page(request: Request, app: App, account: User, id: str, form: Posted) -> Response:
    ticked = {"practice": form.getlist("practice")} if "title" in form else {}
    try:
        change_settings(
            app.database, account, id, validated(CourseChange, {**filled(form), **ticked})
        )
    except Refusal as refusal:
        return _settings(request, app, account, id, refusal)
    return redirect(f"/courses/{id}/roster" if "join_link" in form else f"/courses/{id}")


def _index(
    request: Request,
    app: App,
    account: Account,
    typed: dict[str, str],
    refusal: Refusal | None = None,
) -> Response:
    with app.database.reading() as session:
        places = session.scalars(members.memberships(account.id)).all()
        return render(
            request, "courses/index.html", refusal, places=places, typed=typed, zones=time_zones()
        )


def _settings(
    request: Request, app: App, account: Account, id: str, refusal: Refusal | None = None
) -> Response:
    with app.database.reading() as session:
        course = members.course_for(session, account, id, "change the course")
        slugs = offered(session, course)
        return render(
            request,
            "courses/settings.html",
            refusal,
            course=course,
            zones=time_zones(),
            offered=slugs,
            private=sorted({*slugs, *(version.slug for version in offerable(session, account))}),
        )
