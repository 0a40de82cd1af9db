"""What both the API and the pages do for an author. Waiting holds no thread or connection."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import Depends
from fastapi.concurrency import run_in_threadpool
from limits import RateLimitItemPerMinute
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.errors import Invalid
from gradrill.base.tasks import wait_for
from gradrill.catalogue import authoring as service
from gradrill.catalogue import publishing
from gradrill.catalogue.checks import Check
from gradrill.catalogue.models import Version
from gradrill.catalogue.schemas import CheckOut, CheckStatus, Number, Seed, VersionOut
from gradrill.web.callers import Instructor
from gradrill.web.context import App, Context
from gradrill.work.attempts.finding import check_parts
from gradrill.work.models.attempts import Answers
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Grade, ProblemInfo, Reading, Variant

SAVES = RateLimitItemPerMinute(120)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Trial:
    """A problem's source on one seed, for its author to see and answer. Nothing is stored."""

    grader: Grader
    source: str
    seed: int
    in_thread: Callable[[Callable[[], Any]], Awaitable[Any]]

    async def info(self) -> ProblemInfo:
        return await self._do(lambda: self.grader.describe(self.source))

    async def variant(self) -> Variant:
        return await self._do(lambda: self.grader.draw(self.source, self.seed))

    async def read(self, answers: Answers) -> dict[str, Reading]:
        check_parts(variant := await self.variant(), answers)
        return await self._do(lambda: self.grader.read(self.source, variant, answers))

    async def mark(self, answers: Answers) -> Grade:
        check_parts(variant := await self.variant(), answers)
        return await self._do(lambda: self.grader.mark(self.source, variant, answers, self.seed))

    async def _do(self, job: Callable[[], Result]) -> Result:
        result: Result = await self.in_thread(partial(_explained, job))
        return result


def _explained(job: Callable[[], Result]) -> Result:
    """An author may see why their own problem failed."""
    try:
        return job()
    except ProblemError as error:
        where = f"Line {error.line}: " if error.line else ""
        raise Invalid(f"{where}{error.message}", line=error.line) from None


def stored_trial(
    app: App, account: Instructor, slug: str, seed: Seed = 0, version: Number = None
) -> Trial:
    limit = RateLimitItemPerMinute(app.settings.submissions_per_minute)
    app.throttle.count(limit, "previews", account.id)
    with app.database.reading() as session:
        source = service.readable(session, account, slug, version).source
    return Trial(app.workshop.grader, source, seed, partial(app.workshop.run, account.id))


OnTrial = Annotated[Trial, Depends(stored_trial)]


async def save(
    app: Context, account: Account, slug: str, source: str, **conditions: str | None
) -> Version:
    def store() -> Version:
        with app.database.reading() as session:
            service.writable(session, account, slug)
        info = _explained(lambda: service.load(app.workshop.grader, source))
        with app.database.writing() as session:
            return service.save(session, account, slug, source, info, **conditions)

    app.throttle.count(SAVES, "saves", account.id)
    return await app.workshop.run(account.id, store)


async def checked(
    app: Context,
    account: Account,
    slug: str,
    number: int | None,
    wait: float,
    request: Callable[[Session, Version], Check] | None = None,
) -> CheckOut:
    """How the version's check stands after `request` is made of it, and up to `wait` seconds."""

    def look(number: int | None, *, first: bool) -> tuple[Version, CheckOut]:
        with app.database.writing() if request and first else app.database.reading() as session:
            version = service.own(session, account, slug, number)
            check = (
                request(session, version) if request and first else session.get(Check, version.id)
            )
            return version, CheckOut(
                **dict(VersionOut.of(version)),
                status=version.problem.status,
                audience=version.problem.audience,
                check=status_of(check),
                progress=publishing.progress(app.chores, version),
                report=check.report if check else None,
            )

    version, state = await run_in_threadpool(look, number, first=True)
    if state.check != "running":
        return state
    await wait_for(publishing.start(app.database, app.chores, version), wait)
    return (await run_in_threadpool(look, version.number, first=False))[1]


def status_of(check: Check | None) -> CheckStatus:
    if not check or not check.report:
        return "running" if check else "unchecked"
    return "passed" if check.report.passed else "failed"
