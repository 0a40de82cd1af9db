from fastapi import APIRouter, Request, Response
from limits import parse
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Refusal
from gradrill.catalogue.models import Problem, Version
from gradrill.catalogue.versions import by_topic
from gradrill.courses import members as courses
from gradrill.courses.models import Course, Member
from gradrill.reports.summaries import catch_up
from gradrill.web.callers import Instructor, User
from gradrill.web.context import App
from gradrill.web.forms import Posted, filled, validated
from gradrill.web.lanes import STARTS
from gradrill.web.pages.assignment_form import Typed
from gradrill.web.rendering import redirect, render
from gradrill.work.assignments import setting as service
from gradrill.work.assignments import starting
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.assignments.schemas import AssignmentIn, AssignmentOut
from gradrill.work.attempts.finding import draw
from gradrill.work.models.assignments import Assignment, Extension
from gradrill.work.models.marks import Result
from gradrill.work.regrading.outcomes import attempts_left_behind
from gradrill.work.rules.disclosure import is_released

router = APIRouter()

_PREVIEWS = parse("30 per minute")


@router.get("/courses/{id}/assignments")
def new_assignment_page(
    request: Request, app: App, account: Instructor, id: str, exam: bool = False
) -> Response:
    with app.database.reading() as session:
        typed = Typed({"kind": "exam" if exam else "homework"}, [])
        return _form(request, session, account, courses.taught(session, account, id), None, typed)


@router.post("/courses/{id}/assignments")
def set_from_page(
    request: Request, app: App, account: Instructor, id: str, form: Posted
) -> Response:
    typed = Typed.posted(form)
    try:
        with app.database.writing() as session:
            course = courses.taught(session, account, id)
            assignment = service.create(session, account, course, typed.as_given())
    except Refusal as refusal:
        with app.database.reading() as session:
            course = courses.taught(session, account, id)
            return _form(request, session, account, course, None, typed, refusal)
    return redirect(f"/assignments/{assignment.id}")


@router.get("/assignments/{id}")
def assignment_page(request: Request, app: App, account: User, id: str) -> Response:
    catch_up(app.database, account.id)
    with app.database.reading() as session:
        assignment, member = service.set_for(session, account, id)
        if member.role == "instructor":
            return _overview(request, session, assignment)
        work = WorkOut.of(session, assignment, member)
        return render(
            request, "assignments/work.html", course=assignment.course, work=work, now=now()
        )


@router.post("/assignments/{id}/start")
async def start_work_from_page(app: App, account: User, id: str) -> Response:
    first = await STARTS.run(starting.start, app.database, app.grader, account, id)
    return redirect(f"/exams/{first.exam_id}" if first.exam_id else f"/attempts/{first.id}")


@router.get("/assignments/{id}/preview")
def preview_page(
    request: Request, app: App, account: Instructor, id: str, problem: str
) -> Response:
    """For any of the course's instructors, whoever wrote the problem."""
    app.throttle.count(_PREVIEWS, "previews of marked work", account.id)
    with app.database.reading() as session:
        assignment = service.taught(session, account, id)
        (version,) = starting.versions_of(session, [service.problem_in(assignment, problem)])
    return render(
        request,
        "assignments/preview.html",
        course=assignment.course,
        assignment=assignment,
        title=version.info.title,
        variant=draw(app.workshop.grader, version),
    )


@router.get("/assignments/{id}/edit")
def edit_page(request: Request, app: App, account: Instructor, id: str) -> Response:
    with app.database.reading() as session:
        assignment = service.taught(session, account, id)
        typed = Typed.showing(AssignmentIn.of(assignment), assignment.course.zone)
        return _form(request, session, account, assignment.course, assignment, typed)


@router.post("/assignments/{id}/edit")
def edit_from_page(
    request: Request, app: App, account: Instructor, id: str, form: Posted
) -> Response:
    typed = Typed.posted(form)
    try:
        with app.database.writing() as session:
            service.change(session, account, service.taught(session, account, id), typed.as_given())
    except Refusal as refusal:
        with app.database.reading() as session:
            assignment = service.taught(session, account, id)
            return _form(request, session, account, assignment.course, assignment, typed, refusal)
    return redirect(f"/assignments/{id}")


@router.post("/assignments/{id}/release")
def release_from_page(app: App, account: Instructor, id: str, form: Posted) -> Response:
    with app.database.writing() as session:
        assignment = service.taught(session, account, id)
        given = validated(AssignmentIn, dict(AssignmentIn.of(assignment)) | filled(form))
        service.change(session, account, assignment, given)
    return redirect(f"/assignments/{id}")


@router.post("/assignments/{id}/delete")
def delete_from_page(app: App, account: Instructor, id: str) -> Response:
    with app.database.writing() as session:
        service.withdraw(session, assignment := service.taught(session, account, id))
    return redirect(f"/courses/{assignment.course_id}")


def _overview(request: Request, session: Session, assignment: Assignment) -> Response:
    versions = {p.slug: session.get_one(Version, p.version_id) for p in assignment.problems}
    faults = select(func.count(Result.attempt_id)).filter_by(unsettled="fault")
    extensions = select(Member, Extension).join(Extension).filter_by(assignment_id=assignment.id)
    return render(
        request,
        "assignments/overview.html",
        course=assignment.course,
        assignment=assignment,
        warnings=AssignmentOut.in_full(session, assignment).warnings,
        versions=versions,
        behind={
            slug: attempts_left_behind(session, version.problem, assignment.id)
            for slug, version in versions.items()
        },
        started=service.count_started(session, assignment),
        students=courses.students(session, assignment.course_id),
        extensions=session.execute(extensions.order_by(Member.name)).all(),
        faults=session.scalar(faults.filter_by(assignment_id=assignment.id)),
        is_open=now() < assignment.over_at,
        marks_are_out=is_released(assignment, assignment.show_marks),
        solutions_are_out=is_released(assignment, assignment.show_solutions),
    )


def _form(
    request: Request,
    session: Session,
    account: Account,
    course: Course,
    assignment: Assignment | None,
    typed: Typed,
    refusal: Refusal | None = None,
) -> Response:
    versions = {version.slug: version for version in session.scalars(service.settable(account))}
    for problem in assignment.problems if assignment else []:
        versions.setdefault(problem.slug, session.get_one(Version, problem.version_id))
    built_in = set(session.scalars(select(Problem.slug).filter_by(owner_id=None)))
    return render(
        request,
        "assignments/form.html",
        refusal,
        course=course,
        assignment=assignment,
        typed=typed,
        is_fixed=bool(assignment and service.is_fixed(session, assignment)),
        written=[version for slug, version in versions.items() if slug not in built_in],
        topics=by_topic(version for slug, version in versions.items() if slug in built_in),
    )
