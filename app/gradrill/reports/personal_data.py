"""A copy of all that is kept about one person."""

from datetime import datetime

from limits import parse
from pydantic import AliasPath, Field
from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from gradrill.accounts import tokens
from gradrill.accounts.models import Account
from gradrill.accounts.permissions import Role
from gradrill.base.context import Context
from gradrill.base.fields import Out
from gradrill.catalogue.models import Problem, Version
from gradrill.courses.models import Member
from gradrill.courses.schemas import MemberOut
from gradrill.reports.planner.models import Goal
from gradrill.reports.planner.schemas import GoalIn
from gradrill.work.attempts.finding import attempts_of
from gradrill.work.attempts.schemas import OwnAttempt
from gradrill.work.exams.schemas import ExamSummary
from gradrill.work.exams.sittings import exams_of, sittings
from gradrill.work.marks.tally import histories
from gradrill.work.rules.disclosure import Embargo


class OwnVersion(Out):
    slug: str
    number: int
    created_at: datetime
    source: str


class OwnPlace(MemberOut):
    course: str = Field(validation_alias=AliasPath("course", "title"))


class PersonalData(Out):
    email: str
    role: Role
    created_at: datetime
    token_labels: list[str]
    goal: GoalIn | None
    exams: list[ExamSummary]
    attempts: list[OwnAttempt]
    courses: list[OwnPlace]
    problems: list[OwnVersion]


def gather(app: Context, account: Account) -> PersonalData:
    app.throttle.count(parse("20 per 10 minutes"), "downloads", account.id)
    with app.database.reading() as session:
        return _gathered(session, account)


def _gathered(session: Session, account: Account) -> PersonalData:
    written = select(Version).join(Problem).filter_by(owner_id=account.id).order_by(Version.id)
    versions = session.scalars(written.options(undefer(Version.source))).all()
    places = session.scalars(select(Member).filter_by(account_id=account.id)).all()
    exams = sittings(session, session.scalars(exams_of(account)).all())
    goal = session.get(Goal, account.id)
    attempts, embargo = session.scalars(attempts_of(account)).all(), Embargo(session, account.id)
    return PersonalData.taking(
        account,
        token_labels=[token.label for token in tokens.api_tokens(session, account)],
        goal=GoalIn.model_validate(goal) if goal else None,
        exams=list(map(ExamSummary.of, exams)),
        attempts=[
            OwnAttempt.with_history(a, history, embargo.on(a))
            for a, history in histories(session, attempts, in_full=True).items()
        ],
        courses=list(map(OwnPlace.model_validate, places)),
        problems=list(map(OwnVersion.model_validate, versions)),
    )
