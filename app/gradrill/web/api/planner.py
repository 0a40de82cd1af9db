from fastapi import APIRouter

from gradrill.base.fields import TimeZone
from gradrill.reports.planner.progress import progress
from gradrill.reports.planner.schemas import GoalIn, Progress, Today
from gradrill.reports.planner.today import assume_zone, set_goal, today
from gradrill.web.dependencies import App, User

router = APIRouter(tags=["Revision"])


@router.get("/today")
def get_today(app: App, account: User, time_zone: TimeZone | None = None) -> Today:
    """Your goal, and the day's problems. Carry on with an item's `attempt`, or start a new one.

    Until you set a goal, `time_zone` says where your day is.
    """
    assume_zone(app.database, account, time_zone)
    return today(app.database, account)


@router.put("/goal")
def put_goal(app: App, account: User, body: GoalIn) -> Today:
    """Set what you are revising for. What is not yet begun today is planned afresh."""
    set_goal(app.database, account, body)
    return today(app.database, account)


@router.get("/progress")
def get_progress(app: App, account: User) -> Progress:
    return progress(app.database, account)
