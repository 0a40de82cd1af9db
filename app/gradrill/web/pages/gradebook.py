from fastapi import APIRouter, Request, Response

from gradrill.accounts.models import Account
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.base.spreadsheets import BOM
from gradrill.reports.exports import Format, doubles, export
from gradrill.reports.gradebook import gradebook
from gradrill.web.callers import User
from gradrill.web.context import App
from gradrill.web.forms import Posted, filled
from gradrill.web.rendering import redirect, render
from gradrill.web.sharing import csv_file
from gradrill.work.assignments import marking, timing
from gradrill.work.assignments.schemas import ExtensionIn, OverrideIn, ReopeningIn

router = APIRouter()


@router.get("/courses/{id}/gradebook")
def gradebook_page(
    request: Request, app: App, account: User, id: str, format: Format | None = None
) -> Response:
    book = gradebook(app.database, account, id)
    if format:
        text = export(book, format)
        return csv_file(f"{book.course.title} marks {format}", BOM * (format == "csv") + text)
    return render(
        request, "courses/gradebook.html", course=book.course, book=book, doubles=doubles(book)
    )


@router.get("/assignments/{id}/scripts/{member}")
def script_page(request: Request, app: App, account: User, id: str, member: str) -> Response:
    return _script(request, app, account, id, member)


@router.post("/assignments/{id}/scripts/{member}/overrides")
def override_from_page(
    request: Request, app: App, account: User, id: str, member: str, form: Posted
) -> Response:
    try:
        given = validated(OverrideIn, {"points": None, **filled(form)})
        marking.override(app.database, account, id, member, given)
    except Refusal as refusal:
        return _script(request, app, account, id, member, refusal, filled(form))
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/scripts/{member}/extension")
def extend_from_page(
    request: Request, app: App, account: User, id: str, member: str, form: Posted
) -> Response:
    try:
        given = validated(ExtensionIn, typed) if (typed := filled(form)) else None
        timing.extend(app.database, account, id, member, given)
    except Refusal as refusal:
        return _script(request, app, account, id, member, refusal)
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/scripts/{member}/reopen")
def reopen_from_page(
    request: Request, app: App, account: User, id: str, member: str, form: Posted
) -> Response:
    try:
        given = validated(ReopeningIn, filled(form))
        timing.reopen(app.database, account, id, member, given)
    except Refusal as refusal:
        return _script(request, app, account, id, member, refusal)
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/faults")
def mark_faults_from_page(app: App, account: User, id: str) -> Response:
    marking.mark_faults_again(app, account, id)
    return redirect(f"/assignments/{id}")


def _script(
    request: Request,
    app: App,
    account: Account,
    id: str,
    member: str,
    refusal: Refusal | None = None,
    typed: dict[str, str] | None = None,
) -> Response:
    with app.database.reading() as session:
        script = marking.script_of(session, account, id, member)
        course = script.assignment.course
        return render(
            request,
            "assignments/script.html",
            refusal,
            course=course,
            script=script,
            typed=typed or {},
        )
