"""Homework or an exam as a student would meet it, for the staff who set it."""

from fastapi import APIRouter, Response

from gradrill.base.database import now
from gradrill.web.dependencies import App, User
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.assignments import starting
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.rules.places import assignment_for

router = APIRouter(prefix="/assignments/{id}/trial")


@router.get("")
def trial_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        assignment = assignment_for(session, visit.account, id, "set work")
        work = WorkOut.on_trial(session, assignment, visit.account)
        shown = {"course": assignment.course, "work": work, "trial": assignment, "now": now()}
        return visit.render("assignments/work.html", **shown)


@router.post("")
def start_trial(app: App, account: User, id: str) -> Response:
    return redirect(f"/attempts/{starting.start_trial(app, account, id).id}")
