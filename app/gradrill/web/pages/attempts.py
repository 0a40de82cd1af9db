"""The problem page, and the fragments that its script swaps in."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.catalogue.models import Version
from gradrill.web.dependencies import App, User
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.web.waiting import explained, graded
from gradrill.work.attempts import answering, assistance, dealing, finding
from gradrill.work.attempts.answering import Sent
from gradrill.work.attempts.homework import allowance, mark_for
from gradrill.work.attempts.parts import standing_submission
from gradrill.work.attempts.schemas import AnswersIn
from gradrill.work.marks.unaided import HINT_COST
from gradrill.work.models.attempts import Attempt
from gradrill.work.rules.disclosure import disclosure_of
from gradrill.work.rules.visibility import published

router = APIRouter()

_LISTED = 50
_WAIT_SECONDS = 20
_SECONDS_BEFORE_NAMING = 1


@router.get("/problems/{slug}")
def open_problem(app: App, account: User, slug: str) -> Response:
    return redirect(f"/attempts/{dealing.carry_on(app, account, slug).id}")


@router.post("/problems/{slug}")
def start_afresh(app: App, account: User, slug: str) -> Response:
    return redirect(f"/attempts/{dealing.start(app, account, slug).id}")


@router.get("/attempts/{id}")
def attempt_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        attempt = finding.own_attempt(session, visit.account, id)
        if attempt.is_timed:
            return redirect(f"/exams/{attempt.exam_id}#q{attempt.place}")
        siblings = finding.practice_at(visit.account, attempt.version.slug).where(Attempt.id != id)
        slugs = attempt.version.info.related
        related = session.scalars(published(visit.account).where(Version.slug.in_(slugs))).all()
        return visit.render(
            "attempt.html",
            related=sorted(related, key=lambda version: slugs.index(version.slug)),
            other_attempts=session.scalars(siblings.limit(_LISTED)).all(),
            **_help(session, attempt) | _history(session, attempt),
        )


@router.get("/attempts/{id}/history")
def history(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        shown = _history(session, finding.own_attempt(session, visit.account, id))
    return visit.render("fragments/history.html", **shown)


@router.get("/attempts/{id}/help")
def help_panel(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        shown = _help(session, finding.own_attempt(session, visit.account, id))
        return visit.render("fragments/help.html", **shown)


@router.post("/attempts/{id}/examples")
async def examples(visit: Visiting, id: str, body: AnswersIn, timed: bool = False) -> Response:
    grade = await answering.run_examples(visit.app, visit.account, id, body.answers)
    return visit.render("fragments/feedback.html", grade=grade, examples=True, timed=timed)


@router.get("/submissions/{id}")
def submission_panel(visit: Visiting, id: str) -> Response:
    """An earlier submission, with its own answers."""
    with visit.database.reading() as session:
        submission, attempt = finding.own_submission(session, visit.account, id)
        shown = {"attempt": attempt, "disclosure": disclosure_of(session, attempt)}
        return visit.render("fragments/submission.html", submission=submission, **shown)


@router.get("/submissions/{id}/feedback")
async def feedback(visit: Visiting, id: str) -> Response:
    """204 means that it is still pending: ask again."""
    sent = await run_in_threadpool(answering.find_submission, visit.database, visit.account, id)
    return _feedback(visit, await graded(visit.app, visit.account, sent, _WAIT_SECONDS))


@router.get("/submissions/{id}/explanation")
async def explanation(visit: Visiting, id: str) -> Response:
    """The feedback again, once there is more of it. If the lines are slow, mistakes come first."""
    app, account = visit.app, visit.account
    sent = await run_in_threadpool(answering.find_submission, visit.database, account, id)
    wait = _SECONDS_BEFORE_NAMING if sent.owed == "mistakes" else _WAIT_SECONDS
    sent = await explained(app, account, sent, wait, "lines")
    return _feedback(visit, await explained(app, account, sent, 0, "mistakes"))


def _feedback(visit: Visiting, sent: Sent) -> Response:
    submission, disclosure = sent.submission, sent.disclosure
    if not submission.grade:
        return Response(status_code=204)
    if disclosure.hides(submission):
        return visit.render("fragments/withheld.html", reason=disclosure.no_marks)
    return visit.render(
        "fragments/feedback.html",
        grade=disclosure.grade_of(submission),
        owed=sent.owed,
        submission=submission,
        for_credit=sent.for_credit,
    )


def _history(session: Session, attempt: Attempt) -> dict[str, Any]:
    latest = session.scalars(finding.submissions_to(attempt).limit(_LISTED)).unique().all()
    return {
        "submissions": latest,
        "standing": standing_submission(latest[::-1]),
        "labels": {part.id: part.label for part in attempt.variant.parts},
        "disclosure": disclosure_of(session, attempt),
    }


def _help(session: Session, attempt: Attempt) -> dict[str, Any]:
    is_homework, disclosure = attempt.kind == "homework", disclosure_of(session, attempt)
    return {
        "attempt": attempt,
        "revealed": assistance.is_revealed(session, attempt),
        "revealed_parts": assistance.revealed_parts(session, attempt),
        "disclosure": disclosure,
        "hint_cost": HINT_COST,
        "mark": mark_for(session, attempt) if is_homework and not disclosure.no_marks else None,
        "allowance": allowance(session, attempt, now()) if is_homework else None,
        "following": session.scalar(finding.next_question(attempt)) if is_homework else None,
    }
