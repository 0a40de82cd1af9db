from fastapi import APIRouter

from gradrill.reports.planner.progress import progress
from gradrill.reports.planner.schemas import GoalIn, Progress, Today
from gradrill.reports.planner.today import set_goal, today
from gradrill.web.dependencies import App, User

router = APIRouter(tags=["Revision"])


@router.get("/today")
def get_today(app: App, account: User) -> Today:
    """Your goal, and the day's problems. Do each as a new attempt."""
    return today(app.database, account)


@router.put("/goal")
def put_goal(app: App, account: User, body: GoalIn) -> Today:
    """Set what you are revising for. The day is planned afresh."""
    set_goal(app.database, account, body)
    return today(app.database, account)


@router.get("/progress")
def get_progress(app: App, account: User) -> Progress:
    return progress(app.database, account)
