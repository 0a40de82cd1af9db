from typing import Literal

from fastapi import APIRouter, Response

from gradrill.reports.exports import Format, export
from gradrill.reports.schemas import GradebookOut, OverrideIn, ScriptOut
from gradrill.web.callers import Instructor
from gradrill.web.context import App
from gradrill.web.sharing import csv_file
from gradrill.work.assignments import folders as scripts
from gradrill.work.assignments import setting as assignments
from gradrill.work.assignments.schemas import ReopeningIn
from gradrill.work.marks import scripts as marks

router = APIRouter(tags=["Gradebook"])


@router.get(
    "/courses/{id}/gradebook",
    response_model=GradebookOut,
    responses={200: {"content": {"text/csv": {}}}},
)
def get_gradebook(
    app: App, account: Instructor, id: str, format: Literal["json", Format] = "json"
) -> GradebookOut | Response:
    """A row for every student, whether or not they have joined."""
    book = marks.gradebook(app.database, account, id)
    if format == "json":
        return GradebookOut.of(book)
    return csv_file(f"{book.course.title} marks {format}", export(book, format))


@router.get("/assignments/{id}/scripts/{member}")
def get_script(app: App, account: Instructor, id: str, member: str) -> ScriptOut:
    """One student's questions as they were shown, with every submission and its feedback."""
    scripts.bring_up_to_date(app.database, account, id)
    with app.database.reading() as session:
        return ScriptOut.of(scripts.folder(session, account, id, member))


@router.post("/assignments/{id}/scripts/{member}/overrides", status_code=201)
def override_mark(
    app: App, account: Instructor, id: str, member: str, body: OverrideIn
) -> ScriptOut:
    """It stands whatever is submitted or regraded later. The student is shown the reason."""
    with app.database.writing() as session:
        marks.override(session, account, id, member, **dict(body))
    return get_script(app, account, id, member)


@router.post("/assignments/{id}/scripts/{member}/reopen")
def reopen_sitting(
    app: App, account: Instructor, id: str, member: str, body: ReopeningIn
) -> ScriptOut:
    """Give a student whose exam has ended more time on the same paper."""
    with app.database.writing() as session:
        assignments.reopen_for(session, assignments.taught(session, account, id), member, body)
    return get_script(app, account, id, member)


@router.post("/assignments/{id}/faults")
def mark_faults_again(app: App, account: Instructor, id: str) -> dict[str, int]:
    """Mark again whatever a fault of ours left unmarked."""
    return {"submissions": scripts.mark_faults_again(app.database, account, id)}
