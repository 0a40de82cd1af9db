from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from gradrill.base.errors import NotFound
from gradrill.catalogue.models import Version
from gradrill.catalogue.versions import by_topic
from gradrill.reports.planner import records
from gradrill.reports.planner.models import Goal, Standing
from gradrill.reports.search import PROGRESS, SOURCES, Search
from gradrill.web.dependencies import App, Visitor
from gradrill.web.rendering import redirect, render
from gradrill.work.rules.visibility import published
from gradrill_problems import TOPICS, notes

router = APIRouter()


@router.get("/")
def home(request: Request, app: App, account: Visitor) -> Response:
    with app.database.reading() as session:
        goal = session.get(Goal, account.id) if account else None
    if goal and goal.chosen:
        return redirect("/today")
    return catalogue(request, app, account, Search())


@router.get("/problems")
def catalogue(
    request: Request, app: App, account: Visitor, search: Annotated[Search, Query()]
) -> Response:
    versions, standings = _on_offer(app, account)
    found = search.among(versions, standings)
    return render(
        request,
        "catalogue.html",
        search=search,
        all_topics=by_topic(versions),
        found=found,
        topics=by_topic(found.versions),
        standings=standings,
        sources=SOURCES,
        progress=PROGRESS,
    )


@router.get("/notes/{topic}")
def revision_note(request: Request, app: App, account: Visitor, topic: str) -> Response:
    if topic not in TOPICS:
        raise NotFound("There is no revision note on that topic.")
    versions, standings = _on_offer(app, account)
    versions = by_topic(versions).get(topic, [])
    return render(
        request,
        "notes.html",
        topic=topic,
        text=notes(topic),
        versions=versions,
        standings=standings,
    )


def _on_offer(app: App, account: Visitor) -> tuple[list[Version], dict[str, Standing]]:
    if account:
        student = records.student(app.database, account)
        return list(student.versions.values()), student.standings
    with app.database.reading() as session:
        return list(session.scalars(published(None))), {}
