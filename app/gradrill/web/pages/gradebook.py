from fastapi import APIRouter, Request, Response

from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.base.spreadsheets import BOM
from gradrill.reports.exports import Format, doubles, export
from gradrill.reports.schemas import OverrideIn
from gradrill.web.callers import Instructor
from gradrill.web.context import App, Context
from gradrill.web.forms import Posted, filled, validated
from gradrill.web.rendering import redirect, render
from gradrill.web.sharing import csv_file
from gradrill.work.assignments import folders as scripts
from gradrill.work.assignments import setting as assignments
from gradrill.work.assignments.schemas import ExtensionIn, ReopeningIn
from gradrill.work.marks import scripts as marks

router = APIRouter()


@router.get("/courses/{id}/gradebook")
def gradebook_page(
    request: Request, app: App, account: Instructor, id: str, format: Format | None = None
) -> Response:
    book = marks.gradebook(app.database, account, id)
    if format:
        text = export(book, format)
        return csv_file(f"{book.course.title} marks {format}", BOM * (format == "csv") + text)
    return render(
        request, "courses/gradebook.html", course=book.course, book=book, doubles=doubles(book)
    )


@router.get("/assignments/{id}/scripts/{member}")
def script_page(request: Request, app: App, account: Instructor, id: str, member: str) -> Response:
    return _script(request, app, account, id, member)


@router.post("/assignments/{id}/scripts/{member}/overrides")
def override_from_page(
    request: Request, app: App, account: Instructor, id: str, member: str, form: Posted
) -> Response:
    try:
        given = validated(OverrideIn, {"points": None, **filled(form)})
        with app.database.writing() as session:
            marks.override(session, account, id, member, **dict(given))
    except Refusal as refusal:
        return _script(request, app, account, id, member, refusal, filled(form))
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/scripts/{member}/extension")
def extend_from_page(
    request: Request, app: App, account: Instructor, id: str, member: str, form: Posted
) -> Response:
    try:
        given = validated(ExtensionIn, typed) if (typed := filled(form)) else None
        with app.database.writing() as session:
            assignments.extend(session, assignments.taught(session, account, id), member, given)
    except Refusal as refusal:
        return _script(request, app, account, id, member, refusal)
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/scripts/{member}/reopen")
def reopen_from_page(
    request: Request, app: App, account: Instructor, id: str, member: str, form: Posted
) -> Response:
    try:
        given = validated(ReopeningIn, filled(form))
        with app.database.writing() as session:
            assignments.reopen_for(session, assignments.taught(session, account, id), member, given)
    except Refusal as refusal:
        return _script(request, app, account, id, member, refusal)
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/faults")
def mark_faults_from_page(app: App, account: Instructor, id: str) -> Response:
    scripts.mark_faults_again(app.database, account, id)
    return redirect(f"/assignments/{id}")


def _script(
    request: Request,
    app: Context,
    account: Account,
    id: str,
    member: str,
    refusal: Refusal | None = None,
    typed: dict[str, str] | None = None,
) -> Response:
    scripts.bring_up_to_date(app.database, account, id)
    with app.database.reading() as session:
        folder = scripts.folder(session, account, id, member)
        course = folder.assignment.course
        return render(
            request,
            "assignments/script.html",
            refusal,
            course=course,
            folder=folder,
            typed=typed or {},
        )
