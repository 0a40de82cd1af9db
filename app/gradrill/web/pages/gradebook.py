from fastapi import APIRouter, Response

from gradrill.base.errors import Refusal
from gradrill.base.fields import Shown, validated
from gradrill.reports.exports import Format, doubles, export
from gradrill.reports.gradebook import gradebook
from gradrill.reports.moodle import matching
from gradrill.web.dependencies import App, Posted, User, filled
from gradrill.web.downloads import csv_download
from gradrill.web.filters import InSection, PageNumber, Search
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.assignments import deciding, marking, timing
from gradrill.work.assignments.schemas import ExtensionIn, OverrideIn, ReopeningIn

router = APIRouter()

_NAMED = 9  # in a warning


@router.get("/courses/{id}/gradebook")
def gradebook_page(
    visit: Visiting,
    id: str,
    format: Format | None = None,
    assignment: str = "",
    section: InSection = "",
    search: Search = "",
    page: PageNumber = 1,
) -> Response:
    book = gradebook(visit.database, visit.account, id, assignment, section, search)
    if format:
        return csv_download(
            f"{book.name} {format}", export(book, format), for_excel=format == "csv"
        )
    return visit.render(
        "courses/gradebook.html",
        course=book.course,
        book=book,
        rows=book.page(page),
        page=page,
        search=search,
        named=_NAMED,
        unsettled=book.unsettled(_NAMED + 1),
        doubles=doubles(book),
        moodle=matching(book),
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
