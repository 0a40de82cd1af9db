from fastapi import APIRouter

from gradrill.catalogue import versions
from gradrill.catalogue.schemas import ProblemOut
from gradrill.web.dependencies import App, Paged, User
from gradrill.work.rules.visibility import visible

router = APIRouter(tags=["Problems"])


@router.get("/problems")
def list_problems(app: App, account: User, page: Paged) -> list[ProblemOut]:
    """Those published for you and, if you are an instructor, all of your own."""
    with app.database.reading() as session:
        return [ProblemOut.of(version) for version in page.of(session, visible(account))]


@router.get("/problems/{slug}")
def get_problem(app: App, account: User, slug: str) -> ProblemOut:
    with app.database.reading() as session:
        return ProblemOut.of(versions.find(session, visible(account), slug))
