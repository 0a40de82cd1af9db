import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from gradrill.base.batches import Batches
from gradrill.base.database import now
from gradrill.base.errors import Invalid, Refusal
from gradrill.base.fields import Slug
from gradrill.catalogue.versions import by_topic
from gradrill.reports.planner.choosing import start_mock
from gradrill.web.dependencies import App, User
from gradrill.web.lanes import MOCKS, SITTINGS
from gradrill.web.markup import markdown
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visit, Visiting
from gradrill.web.waiting import Received, finished
from gradrill.work.exams import announcements, clocks, presence, sittings
from gradrill.work.exams.announcements import AnnouncementOut
from gradrill.work.exams.papers import PAPERS
from gradrill.work.exams.schemas import MAX_QUESTIONS, MAX_SECONDS, ExamIn, ExamSummary
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.visibility import published

router = APIRouter(prefix="/exams")

_LISTED = 20
_UNTIL_A_BEAT = 1.5  # seconds
# They linger a little, or a class that asks at once would make hundreds of small batches.
_CLOCKS, _STOPS = Batches(clocks.read, linger=0.02), Batches(clocks.stop_all, linger=0.05)
_SIGHTINGS = Batches(presence.note_seen, linger=0.05)


class Choices(BaseModel):
    paper: Slug | None = None
    problems: list[Slug] = []
    minutes: str = Field(default="", pattern=r"^\d{0,6}$")
    on_paper: bool = False

    def as_request(self) -> ExamIn:
        if not self.paper and not 0 < len(self.problems) <= MAX_QUESTIONS:
            raise Invalid(f"Tick from 1 to {MAX_QUESTIONS} problems.")
        if self.minutes and not 0 < 60 * int(self.minutes) <= MAX_SECONDS:
            raise Invalid(f"A paper takes from 1 to {MAX_SECONDS // 60} minutes.")
        return ExamIn(
            paper=self.paper or None,
            problems=None if self.paper else self.problems,
            time_limit_seconds=60 * int(self.minutes) if self.minutes else None,
            on_paper=self.on_paper,
        )


@router.get("")
def exams_page(visit: Visiting, page: Annotated[int, Query(ge=1, le=10**6)] = 1) -> Response:
    mocks = sittings.mocks_of(visit.account)
    with visit.database.reading() as session:
        exams = session.scalars(mocks.offset(_LISTED * (page - 1)).limit(_LISTED + 1)).all()
        listed = sittings.sittings(session, exams[:_LISTED], in_full=False)
        return visit.render(
            "exams/index.html",
            papers=PAPERS,
            exams=[(ExamSummary.of(sitting), sitting.withheld) for sitting in listed],
            page=page,
            has_older=len(exams) > _LISTED,
            topics=by_topic(session.scalars(published(visit.account))),
            choices=Choices(),
        )


@router.post("")
async def start_exam(visit: Visiting, choices: Annotated[Choices, Form()]) -> Response:
    try:
        account, paper = visit.account, choices.as_request()
        id = await MOCKS.run_for(account.id, start_mock, visit.app, account, paper, None)
    except Refusal as refusal:
        return await run_in_threadpool(exams_page, visit.showing(refusal, choices=choices))
    return redirect(f"/exams/{id}")


@router.get("/{id}")
async def exam_page(visit: Visiting, id: str) -> Response:
    sitting = await finished(visit.app, visit.account, id)
    if sitting.exam.on_paper:
        return redirect(f"/exams/{id}/paper")
    if sitting.status == "grading" and not sitting.is_all_withheld:
        sitting = await finished(visit.app, visit.account, id, wait=3)
    return await SITTINGS.run(_as_it_stands, visit, sitting)


def _as_it_stands(visit: Visit, sitting: sittings.Sitting) -> Response:
    shown = {"sitting": sitting, "summary": (summary := ExamSummary.of(sitting))}
    if summary.interrupted:
        return visit.render("exams/interrupted.html", **shown)
    if summary.status == "running":
        with visit.database.reading() as session:
            id = sitting.exam.assignment_id or sitting.questions[0].attempt.trial_of
            work = session.get(Assignment, id) if id else None
            announced = _shown(announcements.announced(session, sitting.exam.assignment_id))
            return visit.render("exams/sitting.html", **shown, work=work, announced=announced)
    if summary.status == "grading" and not sitting.is_all_withheld:
        return visit.render("exams/grading.html", **shown)
    with visit.database.reading() as session:
        can_mark_held = bool(sitting.with_late_text) and sittings.can_mark_held(
            session, sitting.exam
        )
    return visit.render("exams/review.html", **shown, can_mark_held=can_mark_held)


@router.get("/{id}/clock")
async def clock(at: Received, app: App, account: User, id: str) -> dict[str, object]:
    """With each draft's revision, by which a tab learns of what was saved in another."""
    found = await _CLOCKS.run(app.database, asked := clocks.Asked(account.id, id, at))
    if found.is_unsure:
        await asyncio.sleep(_UNTIL_A_BEAT)
        found = await _CLOCKS.run(app.database, asked)
    if presence.is_seen_anew(exam := found.exam):
        await _SIGHTINGS.run(app.database, exam)
    return {
        "seconds_left": exam.seconds_left,
        "ends_at": exam.ends_at,
        "interrupted": exam.interrupted,
        "revisions": found.revisions,
        "announced": await run_in_threadpool(_shown, found.announced) if found.announced else [],
        "withheld": found.withheld,
    }


def _shown(announced: Sequence[AnnouncementOut]) -> list[dict[str, str]]:
    return [
        {"id": made.id, "at": made.at.isoformat(), "html": markdown(made.text)}
        for made in announced
    ]


@router.post("/{id}/stop")
async def stop_clock(at: Received, app: App, account: User, id: str) -> dict[str, str]:
    """If its marks are `withheld`, that is all that the browser needs for its next page."""
    return {"withheld": await _STOPS.run(app.database, clocks.Asked(account.id, id, at))}


@router.post("/{id}/finish")
def finish_exam(app: App, account: User, id: str) -> Response:
    sittings.finish(app, account, id, now())
    return redirect(f"/exams/{id}")


@router.post("/{id}/handed-over", status_code=204)
def note_handed_over(app: App, account: User, id: str) -> None:
    """The browser of an interrupted sitting has sent all that it held."""
    sittings.note_handed_over(app.database, account, id)


@router.post("/{id}/late-text")
def mark_late_text(app: App, account: User, id: str) -> Response:
    sittings.mark_held(app, account, id)
    return redirect(f"/exams/{id}")


@router.get("/{id}/paper")
async def printed_paper(visit: Visiting, id: str) -> Response:
    sitting = await finished(visit.app, visit.account, id)
    return await _printed(visit, sitting, solutions=False)


@router.get("/{id}/solutions")
async def printed_solutions(visit: Visiting, id: str) -> Response:
    sitting = await finished(visit.app, visit.account, id)
    sitting.require_solutions()
    return await _printed(visit, sitting, solutions=True)


async def _printed(visit: Visit, sitting: sittings.Sitting, *, solutions: bool) -> Response:
    return await MOCKS.run_for(
        visit.account.id, visit.render, "exams/sheet.html", sitting=sitting, solutions=solutions
    )
