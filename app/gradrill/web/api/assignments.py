from typing import Annotated, Any

from fastapi import APIRouter, Body

from gradrill.courses import members
from gradrill.courses.views import view_of
from gradrill.web.dependencies import App, User
from gradrill.web.lanes import STARTS
from gradrill.work.assignments import setting, starting, timing
from gradrill.work.assignments.access import Guess
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.assignments.schemas import AssignmentIn, AssignmentOut, ExtensionIn, StartIn
from gradrill.work.rules.places import of_course, place_for, view_for

router = APIRouter(tags=["Homework and exams"])


@router.post("/courses/{id}/assignments", status_code=201)
def set_assignment(app: App, account: User, id: str, body: AssignmentIn) -> AssignmentOut:
    """Read its `warnings`: they say which solutions students can find."""
    return get_assignment(app, account, setting.set_assignment(app.database, account, id, body))


@router.get("/courses/{id}/assignments")
def list_assignments(app: App, account: User, id: str) -> list[AssignmentOut]:
    with app.database.reading() as session:
        view = view_of(session, account, id)
        work = session.scalars(of_course(id)).all()
        return [AssignmentOut.in_full(session, assignment, view) for assignment in work]


@router.get("/assignments/{id}")
def get_assignment(app: App, account: User, id: str) -> AssignmentOut:
    with app.database.reading() as session:
        return AssignmentOut.in_full(session, *view_for(session, account, id))


@router.patch("/assignments/{id}")
def change_assignment(
    app: App,
    account: User,
    id: str,
    body: Annotated[dict[str, Any], Body(examples=[{"show_marks": "immediately"}])],
) -> AssignmentOut:
    """Takes any of the fields that it was set with. Marks and running exams follow at once."""
    setting.change_assignment(app.database, account, id, body)
    return get_assignment(app, account, id)


@router.delete("/assignments/{id}", status_code=204)
def delete_assignment(app: App, account: User, id: str) -> None:
    """Only if nobody has started it."""
    setting.withdraw(app.database, account, id)


@router.put("/assignments/{id}/extensions/{member}")
def grant_extension(
    app: App, account: User, id: str, member: str, body: ExtensionIn
) -> AssignmentOut:
    timing.extend(app.database, account, id, member, body)
    return get_assignment(app, account, id)


@router.delete("/assignments/{id}/extensions/{member}", status_code=204)
def withdraw_extension(app: App, account: User, id: str, member: str) -> None:
    timing.extend(app.database, account, id, member, None)


@router.get("/courses/{id}/work")
def list_own_work(app: App, account: User, id: str) -> list[WorkOut]:
    """A course's homework and exams, with your own deadlines and marks."""
    with app.database.reading() as session:
        member = members.place_in(session, account, id, "see the course")
        work = session.scalars(of_course(id)).all()
        return [WorkOut.of(session, assignment, member) for assignment in work]


@router.get("/assignments/{id}/work")
def get_own_work(app: App, account: User, id: str) -> WorkOut:
    with app.database.reading() as session:
        return WorkOut.of(session, *place_for(session, account, id, "see the course"))


@router.post("/assignments/{id}/start")
async def start_assignment(
    app: App, account: User, id: str, body: StartIn | None = None
) -> WorkOut:
    """Get your own variants, and for an exam, start its clock. Doing so again changes nothing."""

    def start() -> WorkOut:
        guess = Guess(body.access_code, app.throttle) if body else None
        starting.start(app.database, app.grader, account, id, guess)
        return get_own_work(app, account, id)

    return await STARTS.run(start)
