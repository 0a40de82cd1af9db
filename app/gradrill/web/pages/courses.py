from fastapi import APIRouter, Response
from sqlalchemy import Select
from sqlalchemy.orm import selectinload

from gradrill.base.database import now
from gradrill.base.errors import Refusal
from gradrill.base.fields import time_zones, validated
from gradrill.courses import members
from gradrill.courses.schemas import CopyIn, CourseChange, CourseIn
from gradrill.courses.views import View
from gradrill.reports import deleting
from gradrill.web.dependencies import Box, Posted, Tick, filled
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.assignments.deciding import awaiting_decision
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.assignments.setting import count_started
from gradrill.work.enrolment import copying, ending, problems
from gradrill.work.enrolment.settings import change_settings, offerable, offered, practice_for
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course

router = APIRouter(prefix="/courses")


@router.get("")
def courses_page(visit: Visiting) -> Response:
    with visit.database.reading() as session:
        places = session.scalars(members.memberships(visit.account.id)).all()
        taught = [place.course_id for place in places if place.can("set work")]
        outages = [awaiting_decision(visit.database, id) for id in taught]
        return visit.render(
            "courses/index.html", places=places, outages=outages, zones=time_zones()
        )


@router.post("")
def create_course(visit: Visiting, form: Posted) -> Response:
    try:
        id = members.create_course(visit.app, visit.account, validated(CourseIn, filled(form)))
    except Refusal as refusal:
        return courses_page(visit.showing(refusal))
    return redirect(f"/courses/{id}")


@router.get("/{id}")
def course_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        member = members.place_in(session, visit.account, id, "see the course")
        course, work = member.course, session.scalars(_with_rules(id)).all()
        if member.can("mark"):
            view = View.of(member)
            return visit.render(
                "courses/teaching.html",
                course=course,
                viewer=member,
                outages=awaiting_decision(visit.database, id),
                now=now(),
                students=view.count(session),
                started={a: count_started(session, a, view) for a in work},
            )
        return visit.render(
            "courses/taking.html",
            course=course,
            member=member,
            work=[WorkOut.of(session, assignment, member) for assignment in work],
            practice=practice_for(session, visit.account, course),
        )


@router.get("/{id}/settings")
def settings_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        viewer = members.place_in(session, visit.account, id, "change the course")
        course = viewer.course
        slugs = offered(session, course)
        own = {version.slug for version in offerable(session, visit.account, course)}
        return visit.render(
            "courses/settings.html",
            course=course,
            viewer=viewer,
            zones=time_zones(),
            offered=slugs,
            contents=ending.contents(session, course),
            first_day=copying.first_day(session.scalars(_with_rules(id)).all()),
            private=sorted({*slugs, *own}),
        )


@router.post("/{id}/settings")
def change_course(visit: Visiting, id: str, form: Posted) -> Response:
    ticked = {"practice": form.getlist("practice")} if "title" in form else {}
    try:
        given = validated(CourseChange, {**filled(form), **ticked})
        change_settings(visit.database, visit.account, id, given)
    except Refusal as refusal:
        return settings_page(visit.showing(refusal), id)
    return redirect(f"/courses/{id}/roster" if "join_link" in form else f"/courses/{id}")


@router.post("/{id}/copy")
def copy_course(visit: Visiting, id: str, form: Posted) -> Response:
    try:
        copy = copying.copy_course(visit.app, visit.account, id, validated(CopyIn, filled(form)))
    except Refusal as refusal:
        return settings_page(visit.showing(refusal), id)
    return redirect(f"/courses/{copy}")


@router.get("/{id}/problems")
def problems_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        viewer = members.place_in(session, visit.account, id, "set work")
        return visit.render(
            "courses/problems.html",
            course=viewer.course,
            viewer=viewer,
            ours=problems.of_course(session, visit.account, id),
            to_give=problems.to_give(session, visit.account, id),
            elsewhere=problems.given_by(session, visit.account, id),
        )


@router.post("/{id}/problems")
def give_or_take_problem(visit: Visiting, id: str, slug: Box = "", away_from: Box = "") -> Response:
    try:
        with visit.database.reading() as session:
            members.place_in(session, visit.account, id, "set work")
        if away_from:
            problems.take_away(visit.database, visit.account, away_from, slug)
        else:
            problems.give(visit.database, visit.account, id, slug)
    except Refusal as refusal:
        return problems_page(visit.showing(refusal), id)
    return redirect(f"/courses/{id}/problems")


@router.post("/{id}/archive")
def archive_course(visit: Visiting, id: str, archived: Tick = False) -> Response:
    try:
        ending.set_archived(visit.database, visit.account, id, archived=archived)
    except Refusal as refusal:
        return settings_page(visit.showing(refusal), id)
    return redirect(f"/courses/{id}/settings")


@router.post("/{id}/delete")
def delete_course(visit: Visiting, id: str, typed_title: Box = "") -> Response:
    try:
        deleting.delete_course(visit.database, visit.account, id, typed_title)
    except Refusal as refusal:
        return settings_page(visit.showing(refusal), id)
    return redirect("/courses")


def _with_rules(id: str) -> Select[Assignment]:
    return of_course(id).options(
        *map(selectinload, (Assignment.problems, Assignment.section_dates))
    )
