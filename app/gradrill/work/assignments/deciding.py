"""An instructor's one decision about what outages did to an exam or to homework."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base import changes
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Invalid
from gradrill.base.fields import Out, Slug
from gradrill.courses.members import members
from gradrill.courses.models import Member
from gradrill.courses.views import View
from gradrill.work.assignments.outages import Loss, Situation, losses, undecided
from gradrill.work.assignments.timing import retiming
from gradrill.work.exams import sittings
from gradrill.work.exams.schemas import MAX_SECONDS
from gradrill.work.models.assignments import Assignment, Extension
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.drafts import DraftState
from gradrill.work.models.outages import Decision, Outage
from gradrill.work.rules.places import assignment_for
from gradrill.work.rules.terms import section_dates_for

_MINUTES_IN_A_DAY = 24 * 60


class DecisionIn(BaseModel, extra="forbid"):
    decision: Decision
    minutes: int | None = Field(
        default=None,
        ge=1,
        le=MAX_SECONDS // 60,
        description="With `give_time`, for each student. By default, what each lost of an "
        "exam, and a day for homework.",
    )
    outage: Slug | None = Field(
        default=None, description="The last one that you saw. If there is a newer, you get 409."
    )


class OutageOut(Out):
    id: str
    began_at: datetime
    ended_at: datetime
    decision: Decision | None


class Affected(BaseModel):
    member: str
    name: str
    situation: Situation
    minutes_lost: int = Field(description="Rounded up.")
    handed_over: bool = Field(description="Whether their browser has sent all that it held.")
    held_questions: list[int] = Field(description="Those in which it held text that is not saved.")
    held_at: datetime | None = Field(description="When the last of that text arrived.")


class OutageReport(BaseModel):
    outages: list[OutageOut] = Field(description="Oldest first.")
    held: bool = Field(description="Whether marks and solutions wait for a decision.")
    affected: list[Affected] = Field(description="By the outages that have no decision yet.")

    @classmethod
    def of(cls, session: Session, assignment: Assignment, viewer: Member) -> "OutageReport":
        own = select(Outage).filter_by(assignment_id=assignment.id).order_by(Outage.began_at)
        outages = session.scalars(own).all()
        waiting = [outage for outage in outages if not outage.decision]
        texts = select(Attempt.exam_id, Attempt.place, DraftState.held_at).join(DraftState)
        texts = texts.where(Attempt.assignment_id == assignment.id, DraftState.held_at.is_not(None))
        held: dict[str | None, dict[int, datetime]] = defaultdict(dict)
        for exam_id, place, at in session.execute(texts):
            if place and at:
                held[exam_id][place] = at

        def affected(loss: Loss) -> Affected:
            exam = loss.exam if loss.situation == "interrupted" else None
            arrivals = held[exam.id] if exam else {}
            return Affected(
                member=loss.member.id,
                name=loss.member.name,
                situation=loss.situation,
                minutes_lost=_minutes(loss),
                handed_over=bool(exam and exam.handed_over),
                held_questions=sorted(arrivals),
                held_at=max(arrivals.values(), default=None),
            )

        seen = set(
            session.scalars(members(viewer.course_id, "student").where(View.of(viewer).includes))
        )
        lost = [loss for loss in losses(session, assignment, waiting) if loss.member in seen]
        return cls(
            outages=list(map(OutageOut.model_validate, outages)),
            held=any(outage.holds for outage in waiting),
            affected=list(map(affected, lost)),
        )


def awaiting_decision(database: Database, course_id: str) -> dict[Assignment, bool]:
    """With whether each is held. One that is not is only of interest until it is over."""
    query = select(Assignment, Outage.holds).filter_by(course_id=course_id).join(Outage)
    query = query.where(Outage.decision.is_(None), Outage.holds | (Assignment.over_at > now()))
    with database.reading() as session:
        return dict(session.execute(query.order_by(Assignment.closes_at)).all())


def decide(database: Database, account: Account, id: str, given: DecisionIn) -> None:
    """The sittings that this ends are handed in by the timer, a few at a time."""
    if given.minutes and given.decision != "give_time":
        raise Invalid("Minutes go only with giving the time back.")
    with database.writing() as session:
        assignment = assignment_for(session, account, id, "set work")
        if not (outages := session.scalars(undecided(assignment)).all()):
            raise Conflict("No outage is waiting for a decision. One may just have been made.")
        if given.decision == "mark" and assignment.kind == "homework":
            raise Invalid("Homework has no held text. Give the time back, or let it stand.")
        if given.outage not in (None, outages[-1].id):
            raise Conflict("There has been another outage. See whom it affects, and decide again.")
        if not given.outage:  # then they may not have seen who is affected, and are asked
            changes.touch(session, assignment)
        lost = losses(session, assignment, outages)
        with retiming(session, [assignment], [] if assignment.kind == "exam" else None):
            if given.decision == "give_time":
                _give_time(session, assignment, lost, given.minutes)
            else:
                exams = [loss.exam for loss in lost if loss.exam and loss.exam.interrupted]
                sittings.end_interruption(session, exams, with_held=given.decision == "mark")
            for outage in outages:
                outage.decision = given.decision


def _give_time(
    session: Session, assignment: Assignment, lost: Sequence[Loss], minutes: int | None
) -> None:
    ends = {}
    if assignment.kind == "homework":  # its students are not in the room, to be told at once
        minutes = minutes or _MINUTES_IN_A_DAY
    for loss in lost:
        time = timedelta(minutes=minutes or _minutes(loss))
        if loss.exam:
            ends[loss.exam] = now() + timedelta(seconds=loss.exam.seconds_left) + time
        elif loss.in_late_work:  # an extension would excuse lateness
            own = section_dates_for(assignment, loss.member)
            until = max(now(), loss.terms.ends_at) + time
            (own or assignment).late_until = max(assignment.dates_of(own).ends_at, until)
        else:
            until = max(now(), loss.terms.closes_at) + time
            whose = {"assignment_id": assignment.id, "member_id": loss.member.id}
            session.merge(Extension(**whose, days=None, until=until))
    sittings.carry_on(session, ends)


def _minutes(loss: Loss) -> int:
    return max(math.ceil(loss.time / timedelta(minutes=1)), 1)
