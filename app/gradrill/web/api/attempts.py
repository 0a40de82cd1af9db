from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.web.dependencies import App, IdempotencyKey, Paged, User
from gradrill.web.lanes import PREVIEWS, SAVES
from gradrill.web.svg import Svg
from gradrill.web.waiting import Received, Until, Wait, explained
from gradrill.work.attempts import answering, assistance, dealing, drafts, finding
from gradrill.work.attempts.schemas import (
    AnswersIn,
    AttemptIn,
    AttemptOut,
    AttemptSummary,
    DraftIn,
    DraftOut,
    FlagIn,
    PartSolutionOut,
    RunIn,
    SolutionOut,
    SubmissionIn,
    SubmissionOut,
)
from gradrill.work.marks.tally import Tally, tally_of
from gradrill.work.rules.disclosure import disclosure_of
from gradrill_graders.reports import Grade, OwnRun, Reading

router = APIRouter(tags=["Attempts"])


@router.post("/attempts", status_code=201)
async def start_attempt(app: App, account: User, body: AttemptIn) -> AttemptOut:
    """Start a new attempt, on a fresh variant of the problem."""
    attempt = await run_in_threadpool(dealing.start, app, account, body.problem)
    return AttemptOut.in_full(attempt, Tally())


@router.get("/attempts")
def list_attempts(
    app: App, account: User, page: Paged, problem: str | None = None
) -> list[AttemptSummary]:
    """Your own attempts, newest first."""
    with app.database.reading() as session:
        attempts = page.of(session, finding.attempts_of(account, problem))
        return [AttemptSummary.of(attempt) for attempt in attempts]


@router.get("/attempts/{id}")
def get_attempt(app: App, account: User, id: str) -> AttemptOut:
    with app.database.reading() as session:
        attempt = finding.own_attempt(session, account, id)
        return AttemptOut.in_full(attempt, tally_of(session, attempt))


@router.get("/attempts/{id}/figures/{number}", response_class=Svg)
def get_figure(request: Request, app: App, account: User, id: str, number: int) -> Response:
    """One of the statement's figures, counting from 1."""
    with app.database.reading() as session:
        figures = finding.own_or_markable_attempt(session, account, id).variant.figures
    return Svg.of(request, figures, number)


@router.put("/attempts/{id}/draft", dependencies=[Depends(SAVES)])
async def save_draft(at: Received, app: App, account: User, id: str, body: DraftIn) -> DraftOut:
    """Replace the draft. It is on disk when this answers. After an exam's end: 409, with `late`."""
    saved = await drafts.save_draft(app.database, account, id, body.answers, body.revision, at)
    return DraftOut(revision=saved.revision)


@router.put("/attempts/{id}/flag", status_code=204)
def set_flag(app: App, account: User, id: str, body: FlagIn) -> None:
    """Mark an exam's question as one to come back to."""
    drafts.set_flag(app.database, account, id, body.flagged)


@router.post("/attempts/{id}/hints/{number}")
def take_hint(app: App, account: User, id: str, number: int) -> AttemptOut:
    """Ask for the next hint, counting from 1. Asking again for one changes nothing."""
    assistance.take_hint(app.database, account, id, number)
    return get_attempt(app, account, id)


@router.get("/attempts/{id}/solution")
def get_solution(app: App, account: User, id: str) -> SolutionOut:
    """Once you have solved it or given up, or its exam has ended."""
    with app.database.reading() as session:
        return SolutionOut.of(assistance.revealed(session, account, id))


@router.post("/attempts/{id}/solution")
def give_up(app: App, account: User, id: str) -> SolutionOut:
    """Give up, unless it is solved. Later answers count for nothing, and homework takes none."""
    return SolutionOut.of(assistance.give_up(app.database, account, id))


@router.post("/attempts/{id}/parts/{part}/hints/{number}")
def take_part_hint(app: App, account: User, id: str, part: str, number: int) -> AttemptOut:
    """Ask for the next of a part's own hints, counting from 1."""
    assistance.take_hint(app.database, account, id, number, part)
    return get_attempt(app, account, id)


@router.get("/attempts/{id}/parts/{part}/solution")
def get_part_solution(app: App, account: User, id: str, part: str) -> PartSolutionOut:
    """In practice, once you have solved this part or given it up."""
    with app.database.reading() as session:
        return PartSolutionOut.of(assistance.revealed(session, account, id, part), part)


@router.post("/attempts/{id}/parts/{part}/solution")
def give_up_part(app: App, account: User, id: str, part: str) -> PartSolutionOut:
    """Give up this part alone, in practice. Later answers to it count for nothing."""
    return PartSolutionOut.of(assistance.give_up(app.database, account, id, part), part)


@router.get("/attempts/{id}/solution/figures/{number}", response_class=Svg)
def get_solution_figure(
    request: Request, app: App, account: User, id: str, number: int
) -> Response:
    with app.database.reading() as session:
        figures = assistance.revealed(session, account, id).variant.solution_figures
    return Svg.of(request, figures, number)


@router.post("/attempts/{id}/preview")
async def preview(app: App, account: User, id: str, body: AnswersIn) -> dict[str, Reading]:
    """How each typed answer is read, by part id. It is free, and says nothing of the key."""
    return await PREVIEWS.run_for(account.id, answering.preview, app, account, id, body.answers)


@router.post("/attempts/{id}/examples")
async def run_examples(app: App, account: User, id: str, body: AnswersIn) -> Grade:
    """Run code on the statement's examples. Nothing is stored, and no try is used."""
    return await answering.run_examples(app, account, id, body.answers)


@router.post("/attempts/{id}/parts/{part}/run")
async def run_input(app: App, account: User, id: str, part: str, body: RunIn) -> OwnRun:
    """Run code on an input of your own. Nothing is stored, and no expected value is given."""
    return await answering.run_input(app, account, id, part, body.code, body.input)


@router.post("/attempts/{id}/submissions", status_code=201)
async def submit(
    at: Received,
    app: App,
    account: User,
    id: str,
    body: SubmissionIn,
    wait: Wait = 0,
    until: Until = "verdict",
    idempotency_key: IdempotencyKey = None,
) -> SubmissionOut:
    """Hand in answers. A retry with the same `Idempotency-Key` gives the same submission."""
    sent = await run_in_threadpool(
        answering.submit, app, account, id, body.answers, idempotency_key or None, at, body.parts
    )
    sent = await explained(app, account, sent, wait, until)
    return SubmissionOut.of(sent.submission, sent.disclosure)


@router.get("/attempts/{id}/submissions")
def list_submissions(app: App, account: User, id: str, page: Paged) -> list[SubmissionOut]:
    """Newest first."""
    with app.database.reading() as session:
        attempt = finding.own_attempt(session, account, id)
        query, disclosure = finding.submissions_to(attempt), disclosure_of(session, attempt)
        return [SubmissionOut.of(submission, disclosure) for submission in page.of(session, query)]


@router.get("/submissions/{id}")
async def get_submission(
    app: App, account: User, id: str, wait: Wait = 0, until: Until = "mistakes"
) -> SubmissionOut:
    sent = await run_in_threadpool(answering.find_submission, app.database, account, id)
    sent = await explained(app, account, sent, wait, until)
    if sent.owed and sent.disclosure.pointing:  # they may well ask again
        app.explainer.ask(account.id, id, "lines")
    return SubmissionOut.of(sent.submission, sent.disclosure)
