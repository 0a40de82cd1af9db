from fastapi import APIRouter

from gradrill.reports.insight.overview import insight
from gradrill.reports.insight.schemas import Insight
from gradrill.web.callers import User
from gradrill.web.context import App

router = APIRouter(tags=["Gradebook"])


@router.get("/courses/{id}/insight")
def get_insight(app: App, account: User, id: str, assignment: str = "") -> Insight:
    """What the class gets wrong in marked work, or in one assignment."""
    return insight(app.database, account, id, assignment or None)
