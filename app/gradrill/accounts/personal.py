"""All that is kept about one person: a copy of it, and its removal."""

from collections import defaultdict
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, undefer

from gradrill.accounts import service
from gradrill.accounts.models import Account, Role, Token
from gradrill.attempts.models import Attempt, Grading, Submission
from gradrill.attempts.schemas import AttemptOut, SubmissionOut
from gradrill.attempts.service import attempts_of
from gradrill.authoring.models import Check
from gradrill.catalogue.models import Problem, Version
from gradrill.exams.models import Exam
from gradrill.exams.schemas import ExamSummary
from gradrill.exams.service import exams_of, sittings
from gradrill.planner.models import Goal, Review, Slip, Standing
from gradrill.planner.schemas import GoalIn
from gradrill.regrading.models import Proposal, Regrade
from gradrill_graders.verdicts import MARKED


class OwnAttempt(AttemptOut):
    gave_up_at: datetime | None
    place: int | None
    marks: int | None
    submissions: list[SubmissionOut]


class OwnVersion(BaseModel, from_attributes=True):
    slug: str
    number: int
    created_at: datetime
    source: str


class PersonalData(BaseModel):
    email: str
    role: Role
    created_at: datetime
    token_labels: list[str]
    goal: GoalIn | None
    exams: list[ExamSummary]
    attempts: list[OwnAttempt]
    problems: list[OwnVersion]


def gather(session: Session, account: Account) -> PersonalData:
    given = select(Submission).join(Attempt).filter_by(account_id=account.id)
    submissions: dict[str, list[Submission]] = defaultdict(list)
    for submission in session.scalars(given.order_by(Submission.received_at)).unique():
        submissions[submission.attempt_id].append(submission)
    written = select(Version).join(Problem).filter_by(owner_id=account.id).order_by(Version.id)
    goal = session.get(Goal, account.id)
    return PersonalData(
        email=account.email,
        role=account.role,
        created_at=account.created_at,
        token_labels=[token.label for token in service.api_tokens(session, account)],
        goal=GoalIn.model_validate(goal) if goal else None,
        exams=list(
            map(ExamSummary.of, sittings(session, session.scalars(exams_of(account)).all()))
        ),
        attempts=[_in_full(a, submissions[a.id]) for a in session.scalars(attempts_of(account))],
        problems=list(
            map(
                OwnVersion.model_validate, session.scalars(written.options(undefer(Version.source)))
            )
        ),
    )


def _in_full(attempt: Attempt, submissions: list[Submission]) -> OwnAttempt:
    tries = {s.digest for s in submissions if s.grade and s.grade.verdict in MARKED}
    return OwnAttempt(
        **dict(AttemptOut.in_full(attempt, len(tries))),
        gave_up_at=attempt.gave_up_at,
        place=attempt.place,
        marks=attempt.marks,
        submissions=list(map(SubmissionOut.of, submissions)),
    )


def erase(session: Session, account: Account) -> None:
    """A problem that others have attempted is retired instead, since their work rests on it."""
    attempts = select(Attempt.id).filter_by(account_id=account.id)
    submissions = select(Submission.id).where(Submission.attempt_id.in_(attempts))
    session.execute(delete(Grading).where(Grading.submission_id.in_(submissions)))
    for table in (Submission, Proposal):
        session.execute(delete(table).where(table.attempt_id.in_(attempts)))
    for own in (Slip, Review, Standing, Goal, Attempt, Exam, Token):
        session.execute(delete(own).filter_by(account_id=account.id))

    owned = select(Problem.slug).filter_by(owner_id=account.id)
    unused = owned.where(Problem.slug.not_in(select(Version.slug).join(Attempt)))
    versions = select(Version.id).where(Version.slug.in_(owned))
    regrades = select(Regrade.id).where(Regrade.version_id.in_(versions))
    session.execute(delete(Proposal).where(Proposal.regrade_id.in_(regrades)))
    for work in (Regrade, Check):
        session.execute(delete(work).where(work.version_id.in_(versions)))
    slugs = session.scalars(unused).all()
    session.execute(delete(Version).where(Version.slug.in_(slugs)))
    session.execute(delete(Problem).where(Problem.slug.in_(slugs)))

    if session.scalar(owned):
        session.execute(
            update(Problem).filter_by(owner_id=account.id).values(published=None, retired=True)
        )
        # What is left names nobody, and with no @ it can never be logged in to.
        nobody = {"email": f"deleted {account.id}", "password_hash": None, "role": "student"}
        session.execute(update(Account).filter_by(id=account.id).values(nobody))
    else:
        session.execute(delete(Account).filter_by(id=account.id))
