from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.fields import Out
from gradrill.base.tasks import Progress
from gradrill.work.models.regrades import Change, Outcome, Proposal, Regrade, Status
from gradrill.work.regrading import outcomes

MAX_REASON_LENGTH = 500


class ApplyIn(BaseModel):
    reason: str = Field(max_length=MAX_REASON_LENGTH, description="Shown to students.")


class RegradeOut(Out):
    id: str
    problem: str
    version: int = Field(description="The version that attempts are moved to.")
    assignment: str | None = Field(description="The only one that it covers, if that is so.")
    status: Status
    reason: str
    created_at: datetime
    progress: Progress
    attempts: dict[Outcome, int]
    reworded: int = Field(description="Attempts whose question reads differently in this version.")

    @classmethod
    def of(cls, session: Session, regrade: Regrade, progress: Progress) -> "RegradeOut":
        return cls.taking(
            regrade,
            problem=regrade.version.slug,
            version=regrade.version.number,
            assignment=regrade.assignment_id,
            progress=progress,
            attempts=outcomes.counts(session, regrade),
            reworded=outcomes.count_reworded(session, regrade),
        )


class ProposalOut(Out):
    attempt: str
    student: str
    outcome: Outcome
    cause: str = Field(description="Why it is skipped, if it is.")
    reworded: bool
    changes: list[Change]

    @classmethod
    def of(cls, session: Session, proposal: Proposal) -> "ProposalOut":
        student = session.get_one(Account, proposal.attempt.account_id).label
        return cls.taking(proposal, attempt=proposal.attempt_id, student=student)
