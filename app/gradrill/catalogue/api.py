from dataclasses import asdict

from fastapi import APIRouter
from pydantic import BaseModel

from gradrill.accounts.callers import User
from gradrill.catalogue import service
from gradrill.catalogue.models import Version
from gradrill.web.context import App
from gradrill.web.paging import Paged
from gradrill_graders.reports import Difficulty

router = APIRouter(tags=["Problems"])


class ProblemOut(BaseModel):
    slug: str
    version: int
    title: str
    topic: str
    summary: str
    minutes: int
    difficulty: Difficulty
    source: str

    @classmethod
    def of(cls, version: Version) -> "ProblemOut":
        return cls(slug=version.slug, version=version.number, **asdict(version.info))


@router.get("/problems")
def list_problems(app: App, _: User, page: Paged) -> list[ProblemOut]:
    with app.database.reading() as session:
        return [ProblemOut.of(version) for version in page.of(session, service.published())]


@router.get("/problems/{slug}")
def get_problem(app: App, _: User, slug: str) -> ProblemOut:
    with app.database.reading() as session:
        return ProblemOut.of(service.current_version(session, slug))
