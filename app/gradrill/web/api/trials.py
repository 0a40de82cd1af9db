from fastapi import APIRouter

from gradrill.web.dependencies import App, User
from gradrill.work.assignments import starting
from gradrill.work.assignments.own_work import WorkOut
from gradrill.work.rules.places import assignment_for

router = APIRouter(tags=["Assignments"])


@router.post("/assignments/{id}/trial", status_code=201)
def start_trial(app: App, account: User, id: str) -> WorkOut:
    """Get a fresh paper to answer as a student would. It is in none of the course's records."""
    starting.start_trial(app, account, id)
    return get_trial(app, account, id)


@router.get("/assignments/{id}/trial")
def get_trial(app: App, account: User, id: str) -> WorkOut:
    """Your latest trial."""
    with app.database.reading() as session:
        return WorkOut.on_trial(session, assignment_for(session, account, id, "set work"), account)
