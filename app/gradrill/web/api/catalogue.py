from typing import Annotated

from fastapi import APIRouter, Query

from gradrill.catalogue import versions
from gradrill.catalogue.schemas import ProblemOut
from gradrill.reports.matching import rank
from gradrill.web.dependencies import App, Paged, User
from gradrill.work.rules.visibility import visible

router = APIRouter(tags=["Problems"])

Words = Annotated[str, Query(max_length=200, description="Words to search for. The best is first.")]


@router.get("/problems")
def list_problems(app: App, account: User, page: Paged, q: Words = "") -> list[ProblemOut]:
    """Those published for you and, if you are an instructor, all of your own."""
    with app.database.reading() as session:
        if q.strip():
            found = page.among(rank(q, session.scalars(visible(account)).all()).versions)
        else:
            found = page.of(session, visible(account))
        return [ProblemOut.of(version) for version in found]


@router.get("/problems/{slug}")
def get_problem(app: App, account: User, slug: str) -> ProblemOut:
    with app.database.reading() as session:
        return ProblemOut.of(versions.find(session, visible(account), slug))
