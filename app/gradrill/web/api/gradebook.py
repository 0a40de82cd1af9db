from typing import Literal

from fastapi import APIRouter, Response

from gradrill.reports.exports import Format, export
from gradrill.reports.gradebook import gradebook
from gradrill.reports.schemas import GradebookOut, ScriptOut
from gradrill.web.dependencies import App, User
from gradrill.web.downloads import csv_download, json_download
from gradrill.web.filters import InSection, Search
from gradrill.work.assignments import marking, timing
from gradrill.work.assignments.schemas import OverrideIn, ReopeningIn

router = APIRouter(tags=["Gradebook"])


@router.get(
    "/courses/{id}/gradebook",
    response_model=GradebookOut,
    responses={200: {"content": {"text/csv": {}}}},
)
def get_gradebook(
    app: App,
    account: User,
    id: str,
    format: Literal["json", Format] = "json",
    assignment: str = "",
    section: InSection = "",
    search: Search = "",
) -> Response:
    """A row for every student, whether or not they have joined. `assignment` narrows it to one."""
    book = gradebook(app.database, account, id, assignment, section, search)
    if format == "json":
        return json_download(GradebookOut.in_pieces(book))
    return csv_download(f"{book.name} {format}", export(book, format))


@router.get("/assignments/{id}/scripts/{member}")
def get_script(app: App, account: User, id: str, member: str) -> ScriptOut:
    """One student's questions as they were shown, with every submission and its feedback."""
    with app.database.reading() as session:
        return ScriptOut.of(marking.script_of(session, account, id, member))


@router.post("/assignments/{id}/scripts/{member}/overrides", status_code=201)
def override_mark(app: App, account: User, id: str, member: str, body: OverrideIn) -> ScriptOut:
    """It stands whatever is submitted or regraded later. The student is shown the reason."""
    marking.override(app.database, account, id, member, body)
    return get_script(app, account, id, member)


@router.post("/assignments/{id}/scripts/{member}/reopen")
def reopen_sitting(app: App, account: User, id: str, member: str, body: ReopeningIn) -> ScriptOut:
    """Give a student whose exam has ended more time on the same paper."""
    timing.reopen(app.database, account, id, member, body)
    return get_script(app, account, id, member)


@router.post("/assignments/{id}/faults")
def mark_faults_again(app: App, account: User, id: str) -> dict[str, int]:
    """Mark again whatever a fault of ours left unmarked."""
    return {"submissions": marking.mark_faults_again(app, account, id)}
