from fastapi import APIRouter, Response

from gradrill.base.errors import Refusal
from gradrill.base.fields import Shown, validated
from gradrill.base.spreadsheets import BOM
from gradrill.reports.exports import Format, doubles, export
from gradrill.reports.gradebook import gradebook
from gradrill.reports.moodle import matching, to_send
from gradrill.web.dependencies import App, Posted, User, filled
from gradrill.web.rendering import csv_file, redirect
from gradrill.web.visits import Visiting
from gradrill.work.assignments import deciding, marking, timing
from gradrill.work.assignments.schemas import ExtensionIn, OverrideIn, ReopeningIn

router = APIRouter()


@router.get("/courses/{id}/gradebook")
def gradebook_page(
    visit: Visiting, id: str, format: Format | None = None, assignment: str = ""
) -> Response:
    book = gradebook(visit.database, visit.account, id, assignment or None)
    if format:
        text = export(book, format)
        return csv_file(f"{book.course.title} marks {format}", BOM * (format == "csv") + text)
    return visit.render(
        "courses/gradebook.html",
        course=book.course,
        book=book,
        doubles=doubles(book),
        moodle=matching(book),
        with_every_mark=len(to_send(book)[1]),
        outages=deciding.awaiting_decision(visit.database, id),
    )


@router.get("/assignments/{id}/scripts/{member}")
def script_page(visit: Visiting, id: str, member: str) -> Response:
    with visit.database.reading() as session:
        script = marking.script_of(session, visit.account, id, member)
        course = script.assignment.course
        return visit.render("assignments/script.html", course=course, script=script)


@router.post("/assignments/{id}/scripts/{member}/overrides")
def override_mark(visit: Visiting, id: str, member: str, form: Posted) -> Response:
    try:
        given = validated(
            OverrideIn, {"points": None, **filled(form)}, {"points": Shown("the mark")}
        )
        marking.override(visit.database, visit.account, id, member, given)
    except Refusal as refusal:
        return script_page(visit.showing(refusal), id, member)
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/scripts/{member}/extension")
def grant_extension(visit: Visiting, id: str, member: str, form: Posted) -> Response:
    try:
        is_kept = (typed := filled(form)) and "withdraw" not in typed
        given = validated(ExtensionIn, typed) if is_kept else None
        timing.extend(visit.database, visit.account, id, member, given)
    except Refusal as refusal:
        return script_page(visit.showing(refusal), id, member)
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/scripts/{member}/reopen")
def reopen_sitting(visit: Visiting, id: str, member: str, form: Posted) -> Response:
    try:
        given = validated(ReopeningIn, filled(form))
        timing.reopen(visit.database, visit.account, id, member, given)
    except Refusal as refusal:
        return script_page(visit.showing(refusal), id, member)
    return redirect(f"/assignments/{id}/scripts/{member}")


@router.post("/assignments/{id}/faults")
def mark_faults_again(app: App, account: User, id: str) -> Response:
    marking.mark_faults_again(app, account, id)
    return redirect(f"/assignments/{id}")
