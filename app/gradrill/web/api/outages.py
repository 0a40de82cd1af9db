from fastapi import APIRouter

from gradrill.web.dependencies import App, User
from gradrill.work.assignments import deciding
from gradrill.work.assignments.deciding import DecisionIn, OutageReport
from gradrill.work.rules.places import place_for

router = APIRouter(tags=["Homework and exams"])


@router.get("/assignments/{id}/outages")
def get_outages(app: App, account: User, id: str) -> OutageReport:
    """When the server was not serving during this work, and whom that affected."""
    with app.database.reading() as session:
        return OutageReport.of(session, *place_for(session, account, id, "mark"))


@router.post("/assignments/{id}/outages")
def decide_outages(app: App, account: User, id: str, body: DecisionIn) -> OutageReport:
    """Decide for everyone who is affected. Marks and solutions then follow its settings."""
    deciding.decide(app.database, account, id, body)
    return get_outages(app, account, id)
