from typing import Annotated, Any

from fastapi import APIRouter, Body

from gradrill.courses import members as courses
from gradrill.reports.summaries import catch_up
from gradrill.web.callers import Instructor, User
from gradrill.web.context import App
from gradrill.web.forms import validated
from gradrill.web.lanes import STARTS
from gradrill.work.assignments import setting as service
from gradrill.work.assignments import starting
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.assignments.schemas import AssignmentIn, AssignmentOut, ExtensionIn

router = APIRouter(tags=["Homework and exams"])


@router.post("/courses/{id}/assignments", status_code=201)
def set_assignment(app: App, account: Instructor, id: str, body: AssignmentIn) -> AssignmentOut:
    """Read its `warnings`: they say which solutions students can find."""
    with app.database.writing() as session:
        course = courses.taught(session, account, id)
        return AssignmentOut.in_full(session, service.create(session, account, course, body))


@router.get("/courses/{id}/assignments")
def list_assignments(app: App, account: Instructor, id: str) -> list[AssignmentOut]:
    with app.database.reading() as session:
        work = session.scalars(service.of_course(courses.taught(session, account, id).id)).all()
        return [AssignmentOut.in_full(session, assignment) for assignment in work]


@router.get("/assignments/{id}")
def get_assignment(app: App, account: Instructor, id: str) -> AssignmentOut:
    with app.database.reading() as session:
        return AssignmentOut.in_full(session, service.taught(session, account, id))


@router.patch("/assignments/{id}")
def change_assignment(
    app: App,
    account: Instructor,
    id: str,
    body: Annotated[dict[str, Any], Body(examples=[{"show_marks": "immediately"}])],
) -> AssignmentOut:
    """Takes any of the fields that it was set with. Marks and running exams follow at once."""
    with app.database.writing() as session:
        assignment = service.taught(session, account, id)
        given = validated(AssignmentIn, dict(AssignmentIn.of(assignment)) | body)
        service.change(session, account, assignment, given)
        return AssignmentOut.in_full(session, assignment)


@router.delete("/assignments/{id}", status_code=204)
def delete_assignment(app: App, account: Instructor, id: str) -> None:
    """Only if nobody has started it."""
    with app.database.writing() as session:
        service.withdraw(session, service.taught(session, account, id))


@router.put("/assignments/{id}/extensions/{member}")
def grant_extension(
    app: App, account: Instructor, id: str, member: str, body: ExtensionIn
) -> AssignmentOut:
    with app.database.writing() as session:
        assignment = service.taught(session, account, id)
        service.extend(session, assignment, member, body)
        return AssignmentOut.in_full(session, assignment)


@router.delete("/assignments/{id}/extensions/{member}", status_code=204)
def withdraw_extension(app: App, account: Instructor, id: str, member: str) -> None:
    with app.database.writing() as session:
        service.extend(session, service.taught(session, account, id), member, None)


@router.get("/courses/{id}/work")
def list_own_work(app: App, account: User, id: str) -> list[WorkOut]:
    """A course's homework and exams, with your own deadlines and marks."""
    catch_up(app.database, account.id)
    with app.database.reading() as session:
        member = courses.membership(session, account, id)
        work = session.scalars(service.of_course(id)).all()
        return [WorkOut.of(session, assignment, member) for assignment in work]


@router.get("/assignments/{id}/work")
def get_own_work(app: App, account: User, id: str) -> WorkOut:
    catch_up(app.database, account.id)
    with app.database.reading() as session:
        return WorkOut.of(session, *service.set_for(session, account, id))


@router.post("/assignments/{id}/start")
async def start_assignment(app: App, account: User, id: str) -> WorkOut:
    """Get your own variants, and for an exam, start its clock. Doing so again changes nothing."""

    def start() -> WorkOut:
        starting.start(app.database, app.grader, account, id)
        with app.database.reading() as session:
            return WorkOut.of(session, *service.set_for(session, account, id))

    return await STARTS.run(start)
