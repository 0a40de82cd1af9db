from typing import Annotated

from fastapi import APIRouter, Depends

from gradrill.reports.insight.answers import answers_behind
from gradrill.reports.insight.overview import behind, insight
from gradrill.reports.insight.schemas import Answerer, Finding, Insight, Straggler
from gradrill.web.dependencies import App, Paged, User

router = APIRouter(tags=["Insight"])


@router.get("/courses/{id}/insight")
def get_insight(app: App, account: User, id: str, assignment: str = "") -> Insight:
    """What the class gets wrong in marked work, or in one assignment."""
    return insight(app.database, account, id, assignment or None)


@router.get("/courses/{id}/insight/answers")
def list_answers(
    app: App, account: User, id: str, finding: Annotated[Finding, Depends()], page: Paged
) -> list[Answerer]:
    """The students behind a finding, with their answers. Send the finding's `query`."""
    return answers_behind(app.database, account, id, finding, page.among).students


@router.get("/courses/{id}/insight/behind")
def list_behind(
    app: App, account: User, id: str, page: Paged, assignment: str = ""
) -> list[Straggler]:
    """The students who are falling behind, from the lowest marks."""
    return page.among(behind(app.database, account, id, assignment or None))
