from fastapi import APIRouter, Request, Response

from gradrill.courses.views import view_of
from gradrill.web.api.uploads import Jpeg
from gradrill.web.dependencies import App, Paged, User
from gradrill.web.filters import InSection
from gradrill.web.svg import Svg
from gradrill.work.attempts import uploads
from gradrill.work.attempts.uploads import UploadOut
from gradrill.work.marking import amending, giving, holding, own_marks, piles, queries, sheets
from gradrill.work.marking.schemas import (
    DeskSummary,
    MarkIn,
    NextIn,
    OwnPart,
    OwnQuery,
    PileOut,
    QueryIn,
    QueuedQuery,
    ReplyIn,
    Rescoring,
    RewordingIn,
    SchemeIn,
    SelfMarkIn,
    SheetOut,
    SheetSummary,
    TakingBackIn,
)
from gradrill.work.rules.places import view_for

router = APIRouter(tags=["Marking by hand"])


@router.get("/submissions/{id}/parts/{part}")
def get_own_part(app: App, account: User, id: str, part: str) -> OwnPart:
    """A part's mark by hand and your queries, with its model answer and scheme when allowed."""
    with app.database.reading() as session:
        return own_marks.own_part(session, account, id, part)


@router.put("/submissions/{id}/parts/{part}/mark")
def mark_own_answer(app: App, account: User, id: str, part: str, body: SelfMarkIn) -> OwnPart:
    """Tick the points that your written answer made. Only in practice and mocks."""
    own_marks.mark_own(app.database, account, id, part, body.ticked)
    return get_own_part(app, account, id, part)


@router.post("/submissions/{id}/parts/{part}/queries", status_code=201)
def query_mark(app: App, account: User, id: str, part: str, body: QueryIn) -> OwnPart:
    """Ask the course's staff about a mark that you can see."""
    queries.ask(app, account, id, part, body.text)
    return get_own_part(app, account, id, part)


@router.get("/assignments/{id}/work/queries")
def list_own_queries(app: App, account: User, id: str) -> list[OwnQuery]:
    """Your queries about this assignment, with any replies."""
    with app.database.reading() as session:
        return queries.own_queries(session, account, id)


@router.get("/courses/{id}/marking")
def list_waiting_work(
    app: App, account: User, id: str, section: InSection = ""
) -> list[DeskSummary]:
    """How many students and queries each assignment has waiting for staff."""
    with app.database.reading() as session:
        return piles.waiting_in(session, view_of(session, account, id, section))


@router.get("/assignments/{id}/piles")
def list_piles(app: App, account: User, id: str, section: InSection = "") -> list[PileOut]:
    """One for each part that has written or unreadable answers, with its progress."""
    return piles.piles_of(app.database, account, id, section)


@router.get("/piles/{id}/sheets")
def list_sheets(
    app: App, account: User, id: str, page: Paged, section: InSection = ""
) -> list[SheetSummary]:
    """Identical answers are listed once."""
    piles.sort_pile(app.database, account, id)
    with app.database.reading() as session:
        pile = piles.pile_for(session, account, id)
        view = piles.view_at(session, account, pile, section)
        found = page.of(session, piles.distinct_sheets(pile, view))
        return piles.summaries(session, pile, view, found)


@router.post("/piles/{id}/next")
def take_next_sheet(
    app: App, account: User, id: str, body: NextIn | None = None, section: InSection = ""
) -> SheetOut | None:
    """An unmarked answer, held for you for ten minutes, or null if none is free."""
    sheet = holding.next_sheet(app.database, account, id, body.after if body else None, section)
    return get_sheet(app, account, sheet) if sheet else None


@router.patch("/piles/{id}/comments")
def reword_comment(app: App, account: User, id: str, body: RewordingIn) -> dict[str, int]:
    """Change one line of comment on every answer in the pile that has it."""
    return {"answers": giving.reword(app.database, account, id, body)}


@router.get("/sheets/{id}")
def get_sheet(app: App, account: User, id: str) -> SheetOut:
    """One answer, with its own question, model answer and scheme, and no name."""
    with app.database.reading() as session:
        return sheets.shown(session, account, piles.sheet_for(session, account, id))


@router.get("/sheets/{id}/figures/{number}", response_class=Svg)
def get_sheets_figure(request: Request, app: App, account: User, id: str, number: int) -> Response:
    """One of its question's figures, counting from 1."""
    with app.database.reading() as session:
        figures = piles.sheet_for(session, account, id).attempt.variant.figures
    return Svg.of(request, figures, number)


@router.get("/sheets/{id}/uploads/{digest}")
def get_sheets_upload(app: App, account: User, id: str, digest: str) -> UploadOut:
    """A file that the answer names."""
    with app.database.reading() as session:
        attempt = piles.sheet_for(session, account, id).attempt_id
        return UploadOut.of(uploads.find(session, account, attempt, digest), id)


@router.get("/sheets/{id}/uploads/{digest}/pages/{number}", response_class=Jpeg)
def get_sheets_page(app: App, account: User, id: str, digest: str, number: int) -> Response:
    """Counting from 1."""
    with app.database.reading() as session:
        attempt = piles.sheet_for(session, account, id).attempt_id
        return Jpeg.of(uploads.picture(session, account, attempt, digest, number))


@router.post("/sheets/{id}/hold", status_code=204)
def hold_sheet(app: App, account: User, id: str) -> None:
    """Keep it from other markers for ten minutes more."""
    holding.hold(app.database, account, id)


@router.put("/sheets/{id}/mark")
def mark_sheet(app: App, account: User, id: str, body: MarkIn) -> SheetOut:
    """Identical answers to the same question get the same mark, unless you say `alone`."""
    giving.give_mark(app, account, id, body)
    return get_sheet(app, account, id)


@router.post("/sheets/{id}/take-back")
def take_mark_back(app: App, account: User, id: str, body: TakingBackIn) -> SheetOut:
    """Make it unmarked again, with identical answers unless you say `alone`."""
    giving.take_back(app.database, account, id, body)
    return get_sheet(app, account, id)


@router.post("/sheets/{id}/scheme")
def change_scheme(app: App, account: User, id: str, body: SchemeIn) -> Rescoring:
    """Change the whole pile's scheme, by sending it as this sheet should have it.

    The first request only says whose marks would change. Repeat it with its `confirmation`.
    """
    return amending.change_scheme(app.database, account, id, body)


@router.get("/assignments/{id}/queries")
def list_queries(
    app: App, account: User, id: str, page: Paged, section: InSection = ""
) -> list[QueuedQuery]:
    """Those that await a reply come first."""
    with app.database.reading() as session:
        queue = queries.queue(*view_for(session, account, id, section))
        return list(map(queries.queued, page.of(session, queue)))


@router.put("/queries/{id}/reply")
def reply_to_query(app: App, account: User, id: str, body: ReplyIn) -> QueuedQuery:
    """Reply to a query, and change the mark if you wish."""
    queries.reply(app, account, id, body)
    with app.database.reading() as session:
        return queries.queued(queries.query_for(session, account, id))
