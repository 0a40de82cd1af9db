from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.catalogue.versions import by_topic
from gradrill.courses import members
from gradrill.courses.models import Course, Member
from gradrill.courses.sections import Sections
from gradrill.courses.views import View
from gradrill.web.assignment_form import Typed
from gradrill.web.dependencies import App, Box, Posted, User, filled
from gradrill.web.lanes import STARTS
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visit, Visiting
from gradrill.work.assignments import deciding, marking, setting, starting, timing
from gradrill.work.assignments.access import Guess
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.assignments.schemas import AssignmentIn, StartIn
from gradrill.work.assignments.warnings import BUILT_IN, PUBLIC, warnings_about
from gradrill.work.models.assignments import Assignment
from gradrill.work.regrading.scope import count_behind
from gradrill.work.rules.disclosure import (
    are_solutions_released,
    is_held,
    is_released,
    last_section,
)
from gradrill.work.rules.places import assignment_for, place_for
from gradrill.work.rules.visibility import settable, versions_in

router = APIRouter()


@router.get("/courses/{id}/assignments")
def new_assignment_page(visit: Visiting, id: str, exam: bool = False) -> Response:
    with visit.database.reading() as session:
        course = members.course_for(session, visit.account, id, "set work")
        typed = Typed({"kind": "exam" if exam else "homework"}, [])
        return _form(visit, session, course, None, typed)


@router.post("/courses/{id}/assignments")
def set_assignment(visit: Visiting, id: str, form: Posted) -> Response:
    typed = Typed.posted(form)
    try:
        made = setting.set_assignment(visit.database, visit.account, id, typed.as_given())
    except Refusal as refusal:
        return new_assignment_page(visit.showing(refusal, typed=typed), id)
    return redirect(f"/assignments/{made}")


@router.get("/assignments/{id}")
def assignment_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        assignment, member = place_for(session, visit.account, id, "see the course")
        if member.can("mark"):
            return _overview(visit, session, assignment, member)
        work = WorkOut.of(session, assignment, member)
        return visit.render("assignments/work.html", course=assignment.course, work=work, now=now())


@router.post("/assignments/{id}/start")
async def start_work(visit: Visiting, id: str, access_code: Box = "") -> Response:
    try:
        typed = validated(StartIn, {"access_code": access_code}).access_code
        asked = visit.account, id, Guess(typed, visit.app.throttle)
        first = await STARTS.run(starting.start, visit.database, visit.app.grader, *asked)
    except Refusal as refusal:
        return await run_in_threadpool(assignment_page, visit.showing(refusal), id)
    return redirect(f"/exams/{first.exam_id}" if first.exam_id else f"/attempts/{first.id}")


@router.get("/assignments/{id}/preview")
def preview_page(visit: Visiting, id: str, problem: str) -> Response:
    assignment, version, variant = setting.preview(visit.app, visit.account, id, problem)
    return visit.render(
        "assignments/preview.html",
        course=assignment.course,
        assignment=assignment,
        title=version.info.title,
        variant=variant,
    )


@router.get("/assignments/{id}/edit")
def edit_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        assignment = assignment_for(session, visit.account, id, "set work")
        typed = Typed.showing(AssignmentIn.of(assignment), assignment.course.zone)
        return _form(visit, session, assignment.course, assignment, typed)


@router.post("/assignments/{id}/edit")
def change_assignment(visit: Visiting, id: str, form: Posted) -> Response:
    typed = Typed.posted(form)
    try:
        setting.change_assignment(visit.database, visit.account, id, dict(typed.as_given()))
    except Refusal as refusal:
        return edit_page(visit.showing(refusal, typed=typed), id)
    return redirect(f"/assignments/{id}")


@router.post("/assignments/{id}/release")
def release(app: App, account: User, id: str, form: Posted) -> Response:
    setting.change_assignment(app.database, account, id, filled(form))
    return redirect(f"/assignments/{id}")


@router.post("/assignments/{id}/delete")
def delete_assignment(app: App, account: User, id: str) -> Response:
    assignment = setting.withdraw(app.database, account, id)
    return redirect(f"/courses/{assignment.course_id}")


def _overview(visit: Visit, session: Session, assignment: Assignment, viewer: Member) -> Response:
    versions, view = versions_in(session, assignment), View.of(viewer)
    dated = {own.section_id: assignment.dates_of(own) for own in assignment.section_dates}
    return visit.render(
        "assignments/overview.html",
        course=assignment.course,
        assignment=assignment,
        may_set=viewer.can("set work") and not assignment.course.archived,
        is_fixed=setting.is_fixed(session, assignment),
        warnings=warnings_about(session, assignment, view),
        versions=versions,
        behind={slug: count_behind(session, slug, assignment) for slug in versions},
        started=setting.count_started(session, assignment, view),
        students=view.count(session),
        section_dates={s.name: dated[s.id] for s in view.choices(session) if s.id in dated},
        last_section=last_section(assignment),
        extensions=session.execute(timing.extensions_in(assignment, view)).all(),
        faults=marking.count_faults(session, assignment, view),
        is_open=now() < assignment.over_at,
        outages=deciding.awaiting_decision(visit.database, assignment.course_id),
        is_held=is_held(assignment),
        marks_are_out=is_released(assignment, assignment.show_marks),
        solutions_are_out=are_solutions_released(assignment),
    )


def _form(
    visit: Visit, session: Session, course: Course, assignment: Assignment | None, typed: Typed
) -> Response:
    versions = {v.slug: v for v in session.scalars(settable(visit.account, course.id))}
    versions |= versions_in(session, assignment) if assignment else {}
    built_in = {slug for slug, version in versions.items() if not version.problem.owner_id}
    return visit.render(
        "assignments/form.html",
        course=course,
        assignment=assignment,
        typed=typed,
        sections=Sections(session, course.id).in_order(),
        exposures={"built-in": BUILT_IN, "public": PUBLIC},
        is_fixed=bool(assignment and setting.is_fixed(session, assignment)),
        written=[version for slug, version in versions.items() if slug not in built_in],
        topics=by_topic(version for slug, version in versions.items() if slug in built_in),
    )
