from dataclasses import asdict

from fastapi import APIRouter
from pydantic import BaseModel

from gradrill.catalogue import versions as service
from gradrill.catalogue.models import Status, Version
from gradrill.web.callers import User
from gradrill.web.context import App
from gradrill.web.paging import Paged
from gradrill_graders.reports import Difficulty, Kind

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
    kind: Kind
    related: list[str]
    status: Status
    built_in: bool

    @classmethod
    def of(cls, version: Version) -> "ProblemOut":
        return cls(
            slug=version.slug,
            version=version.number,
            status=version.problem.status,
            built_in=not version.problem.owner_id,
            **asdict(version.info),
        )


@router.get("/problems")
def list_problems(app: App, account: User, page: Paged) -> list[ProblemOut]:
    """Those published for you and, if you are an instructor, all of your own."""
    with app.database.reading() as session:
        return [ProblemOut.of(version) for version in page.of(session, service.visible(account))]


@router.get("/problems/{slug}")
def get_problem(app: App, account: User, slug: str) -> ProblemOut:
    with app.database.reading() as session:
        return ProblemOut.of(service.find(session, service.visible(account), slug))
