from fastapi import APIRouter, Request, Response

from gradrill.accounts.callers import Visitor
from gradrill.attempts.service import best_scores
from gradrill.catalogue import service
from gradrill.catalogue.models import Version
from gradrill.web.context import App
from gradrill.web.rendering import render
from gradrill_problems import TOPICS

router = APIRouter()


@router.get("/")
def catalogue(request: Request, app: App, account: Visitor) -> Response:
    topics: dict[str, list[Version]] = {topic: [] for topic in TOPICS}
    with app.database.reading() as session:
        for version in session.scalars(service.published()):
            topics.setdefault(version.info.topic, []).append(version)
        scores = best_scores(session, account) if account else {}
    return render(request, "catalogue.html", topics=topics, scores=scores)
