"""The marking desk, its queue of queries, and the panel under a student's own answer."""

from urllib.parse import urlencode

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session
from starlette.datastructures import FormData

from gradrill.base.errors import Invalid, Refusal
from gradrill.base.fields import validated
from gradrill.courses.views import View, view_of
from gradrill.web.dependencies import App, Posted, User, filled
from gradrill.web.filters import InSection
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.marking import (
    amending,
    checking,
    giving,
    holding,
    own_marks,
    piles,
    queries,
    sheets,
)
from gradrill.work.marking.schemas import (
    MarkIn,
    PointIn,
    ReplyIn,
    RewordingIn,
    SchemeIn,
    TakingBackIn,
)
from gradrill.work.models.marking import Query, Sheet
from gradrill.work.rules.places import view_for

router = APIRouter()

_LISTED = 200


@router.get("/submissions/{id}/parts/{part}")
def own_part_panel(visit: Visiting, id: str, part: str) -> Response:
    with visit.database.reading() as session:
        own = own_marks.own_part(session, visit.account, id, part)
    return visit.render("marking/own.html", own=own)


@router.get("/assignments/{id}/work/queries")
def own_queries_panel(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        asked = queries.own_queries(session, visit.account, id)
        blanks = list(queries.own_blanks(session, visit.account, id))
        return visit.render("marking/own_queries.html", queries=asked, blanks=blanks)


@router.get("/courses/{id}/marking")
def course_marking_page(visit: Visiting, id: str, section: InSection = "") -> Response:
    with visit.database.reading() as session:
        view = view_of(session, visit.account, id, section)
        return visit.render(
            "marking/course.html",
            viewer=view.viewer,
            waiting=piles.waiting_in(session, view),
            **_narrowed(session, view),
        )


@router.get("/assignments/{id}/marking")
def piles_page(visit: Visiting, id: str, section: InSection = "") -> Response:
    found = piles.piles_of(visit.database, visit.account, id, section)
    with visit.database.reading() as session:
        assignment, view = view_for(session, visit.account, id, section)
        return visit.render(
            "marking/piles.html",
            assignment=assignment,
            piles=found,
            queries=session.scalars(queries.queue(assignment, view).limit(_LISTED)).all(),
            **_narrowed(session, view),
        )


@router.get("/piles/{id}")
def pile_page(visit: Visiting, id: str, only: str = "", section: InSection = "") -> Response:
    piles.sort_pile(visit.database, visit.account, id)
    with visit.database.reading() as session:
        pile = piles.pile_for(session, visit.account, id)
        view = piles.view_at(session, visit.account, pile, section)
        distinct = session.scalars(piles.distinct_sheets(pile, view)).all()
        points, markers = checking.shares(session, pile, view)
        if chosen := next((share for share in points + markers if share.key == only), None):
            theirs = {(sheet.likeness, sheet.score) for sheet in chosen.sheets}
            distinct = [sheet for sheet in distinct if (sheet.likeness, sheet.score) in theirs]
        return visit.render(
            "marking/pile.html",
            assignment=pile.assignment,
            pile=piles.progress(session, pile, view),
            sheets=piles.summaries(session, pile, view, distinct),
            points=points,
            markers=markers,
            chosen=chosen,
            comments=piles.reusable_comments(session, pile, View.of(view.viewer)),
            **_narrowed(session, view),
        )


@router.post("/piles/{id}/next")
def go_to_next_sheet(
    app: App, account: User, id: str, after: str | None = None, section: InSection = ""
) -> Response:
    sheet = holding.next_sheet(app.database, account, id, after, section)
    return redirect((f"/sheets/{sheet}" if sheet else f"/piles/{id}") + _in(section))


@router.post("/piles/{id}/comments")
def reword_comment(visit: Visiting, id: str, form: Posted, section: InSection = "") -> Response:
    try:
        given = validated(RewordingIn, {"new": "", **filled(form)})
        giving.reword(visit.database, visit.account, id, given)
    except Refusal as refusal:
        return pile_page(visit.showing(refusal), id, section=section)
    return redirect(f"/piles/{id}{_in(section)}")


@router.get("/sheets/{id}")
def sheet_page(visit: Visiting, id: str, section: InSection = "") -> Response:
    with visit.database.reading() as session:
        return _at_the_desk(visit, session, piles.sheet_for(session, visit.account, id), section)


@router.post("/sheets/{id}")
def mark_sheet(visit: Visiting, id: str, form: Posted, section: InSection = "") -> Response:
    try:
        pile = giving.give_mark(visit.app, visit.account, id, _mark_in(form))
    except Refusal as refusal:
        return sheet_page(visit.showing(refusal), id, section)
    return go_to_next_sheet(visit.app, visit.account, pile, id, section)


@router.post("/sheets/{id}/take-back")
def take_mark_back(visit: Visiting, id: str, form: Posted, section: InSection = "") -> Response:
    try:
        giving.take_back(visit.database, visit.account, id, validated(TakingBackIn, filled(form)))
    except Refusal as refusal:
        return sheet_page(visit.showing(refusal), id, section)
    return redirect(f"/sheets/{id}{_in(section)}")


@router.get("/sheets/{id}/scheme")
def scheme_page(visit: Visiting, id: str, section: InSection = "") -> Response:
    with visit.database.reading() as session:
        sheet = amending.amendable(session, visit.account, id)
        return visit.render(
            "marking/scheme.html",
            assignment=sheet.pile.assignment,
            sheet=sheets.shown(session, visit.account, sheet),
            authors=amending.authors_scheme(sheet),
            narrowed=_in(section),
        )


@router.post("/sheets/{id}/scheme")
def change_scheme(visit: Visiting, id: str, form: Posted, section: InSection = "") -> Response:
    try:
        given = _scheme_in(form)
        rescoring = amending.change_scheme(visit.database, visit.account, id, given)
    except Refusal as refusal:
        return scheme_page(visit.showing(refusal), id, section)
    if rescoring.applied:
        return redirect(f"/sheets/{id}{_in(section)}")
    return scheme_page(visit.showing(rescoring=rescoring, proposed=given), id, section)


@router.get("/queries/{id}")
def query_page(visit: Visiting, id: str, section: InSection = "") -> Response:
    with visit.database.reading() as session:
        query = queries.query_for(session, visit.account, id)
        waiting = query if query.reply is None else None
        return _at_the_desk(visit, session, query.sheet, section, waiting)


@router.post("/queries/{id}")
def reply_to_query(visit: Visiting, id: str, form: Posted, section: InSection = "") -> Response:
    try:
        given = validated(ReplyIn, {"reply": form.get("reply", ""), "mark": _mark_in(form)})
        queries.reply(visit.app, visit.account, id, given)
    except Refusal as refusal:
        return query_page(visit.showing(refusal), id, section)
    with visit.database.reading() as session:
        pile = queries.query_for(session, visit.account, id).sheet.pile
        queue = queries.queue(pile.assignment, piles.view_at(session, visit.account, pile, section))
        first = session.scalar(queue.where(Query.reply.is_(None)).limit(1))
        path = f"/queries/{first.id}" if first else f"/assignments/{pile.assignment_id}/marking"
        return redirect(path + _in(section))


def _in(section: str) -> str:
    """What the desk's addresses end with, so that it stays narrowed from page to page."""
    return f"?{urlencode({'section': section})}" if section else ""


def _narrowed(session: Session, view: View) -> dict[str, object]:
    narrowed = _in(view.section.id if view.section else "")
    return {"view": view, "sections": view.choices(session), "narrowed": narrowed}


def _at_the_desk(
    visit: Visiting, session: Session, sheet: Sheet, section: str, query: Query | None = None
) -> Response:
    return visit.render(
        "marking/sheet.html",
        sheet=sheets.shown(session, visit.account, sheet, section),
        assignment=sheet.pile.assignment,
        attempt=sheet.attempt,
        answers=sheet.submission.answers,
        query=query,
        is_overridden=query and queries.is_overridden(session, sheet),
        narrowed=_in(section),
    )


def _mark_in(form: FormData) -> MarkIn:
    """A zero is always chosen, so that a second press of Enter cannot give one to the next."""
    if not filled(form).keys() & {"ticked", "none", "marks", "adjustment"}:
        raise Invalid("Give this answer its mark, even if that is 0.")
    return validated(MarkIn, {**filled(form), "ticked": form.getlist("ticked")})


def _scheme_in(form: FormData) -> SchemeIn:
    rows = zip(*map(form.getlist, ("id", "text", "marks")), strict=False)
    points = [
        validated(PointIn, {"id": id or None, "text": text, "marks": marks})
        for id, text, marks in rows
        if (id in form.getlist("kept") if id else str(text).strip())
    ]
    return validated(SchemeIn, {**filled(form), "points": points})
