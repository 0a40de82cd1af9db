from fastapi import APIRouter, Request, Response

from gradrill.accounts.callers import Visitor
from gradrill.attempts.service import best_scores
from gradrill.catalogue import service
from gradrill.catalogue.models import Version
from gradrill.errors import NotFound
from gradrill.web.context import App
from gradrill.web.rendering import render
from gradrill_problems import TOPICS, notes

router = APIRouter()

_KINDS = ["concept", "derive", "by-hand", "code"]  # in the order in which to take an idea


@router.get("/")
def catalogue(request: Request, app: App, account: Visitor) -> Response:
    return render(request, "catalogue.html", **_listing(app, account))


@router.get("/notes/{topic}")
def revision_note(request: Request, app: App, account: Visitor, topic: str) -> Response:
    if topic not in TOPICS:
        raise NotFound("There is no revision note on that topic.")
    return render(request, "notes.html", topic=topic, text=notes(topic), **_listing(app, account))


def _listing(app: App, account: Visitor) -> dict[str, object]:
    topics: dict[str, list[Version]] = {topic: [] for topic in TOPICS}
    with app.database.reading() as session:
        versions = session.scalars(service.published(account))
        for version in sorted(versions, key=lambda v: (_KINDS.index(v.info.kind), v.info.minutes)):
            topics.setdefault(version.info.topic, []).append(version)
        return {"topics": topics, "scores": best_scores(session, account) if account else {}}
