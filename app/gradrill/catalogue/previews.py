"""A problem's source on one seed, for its author to see and answer. Nothing is stored."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.catalogue import authoring
from gradrill.catalogue.answers import Answers, check_parts
from gradrill.catalogue.authoring import explained
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Grade, ProblemInfo, Reading, Variant

Result = TypeVar("Result")


@dataclass(frozen=True)
class Preview:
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
        mark = partial(self.grader.mark, self.source, variant, answers, self.seed, pointing=True)
        return await self._do(mark)

    async def _do(self, job: Callable[[], Result]) -> Result:
        with explained():
            result: Result = await self.in_thread(job)
        return result


def preview_of(app: Context, account: Account, slug: str, number: int | None, seed: int) -> Preview:
    app.count("previews", account.id)
    with app.database.reading() as session:
        source = authoring.readable(session, account, slug, number).source
    return Preview(app.preview_grader, source, seed, partial(app.preview_threads.run, account.id))
