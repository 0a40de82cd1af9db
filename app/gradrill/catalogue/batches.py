"""Publishing many drafts in one action, such as all that came from one quiz.

Each has its own check. A problem that has ever been published is left as it is, so no batch can
change what students already have, or who can see it.
"""

from collections.abc import Collection, Sequence
from concurrent.futures import Future
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.context import Context
from gradrill.base.errors import NotFound
from gradrill.catalogue import publishing, versions
from gradrill.catalogue.models import Audience, Problem, PublishingCheck, Version

MAX_PROBLEMS = 2000


class BatchIn(BaseModel, extra="forbid"):  # a mistyped audience must not mean everyone
    problems: list[Annotated[str, Field(max_length=100)]] = Field(
        min_length=1, max_length=MAX_PROBLEMS, description="The slugs of problems of your own."
    )
    audience: Audience = "courses"


class Unpublished(BaseModel):
    slug: str
    title: str
    reason: str


class BatchOut(BaseModel):
    published: list[str] = []
    waiting: list[str] = Field(default=[], description="Their checks are still to finish.")
    failed: list[Unpublished] = []


def request(app: Context, account: Account, given: BatchIn) -> None:
    with app.database.writing() as session:
        for version in _own(session, account, given.problems):
            if version.problem.status == "draft":
                publishing.request_publication(session, version, given.audience)
    publishing.resume(app.database, app.tasks)


def standing(
    app: Context, account: Account, slugs: Collection[str] | None = None
) -> tuple[BatchOut, Future[None] | None]:
    """Of these problems, or else of all whose check is to come or has failed.

    While any is waiting, it comes with the task of the last.
    """
    batch = BatchOut()
    with app.database.reading() as session:
        own = select(PublishingCheck).join(Version).join(Problem).filter_by(owner_id=account.id)
        checks = {c.version_id: c for c in session.scalars(own.where(Problem.published.is_(None)))}
        for version in _own(session, account, slugs):
            problem, check = version.problem, checks.get(version.id)
            reason = ""
            if problem.published:
                batch.published.append(version.slug)
            elif check and check.publish_to:
                batch.waiting.append(version.slug)
            elif check and check.report and not check.report.passed:
                reason = f"{check.report.findings[0].place}{check.report.findings[0].message}"
            elif slugs is not None:
                reason = f"It has been {'retired' if problem.retired else 'changed meanwhile'}."
            if reason:
                title = version.info.title
                batch.failed.append(Unpublished(slug=version.slug, title=title, reason=reason))
    last = batch.waiting[-1:]
    return batch, publishing.check_of(app, account, last[0], None)[1] if last else None


def _own(session: Session, account: Account, slugs: Collection[str] | None) -> Sequence[Version]:
    """In the order in which they are checked."""
    require(account, "write problems")
    query = versions.current().where(Problem.owner_id == account.id)
    query = query if slugs is None else query.where(Version.slug.in_(slugs))
    found = session.scalars(query.order_by(None).order_by(Version.id)).all()
    if lacking := {*(slugs or ())} - {version.slug for version in found}:
        raise NotFound(f"You have no problem called {min(lacking)}. Nothing has been published.")
    return found
