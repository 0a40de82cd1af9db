"""What a running app owns."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from gradrill.base.database import Database
from gradrill.base.settings import Settings
from gradrill.base.tasks import Chores
from gradrill.base.throttle import Throttle
from gradrill.base.workshop import Workshop
from gradrill.work.grading.pool import Pool
from gradrill_graders.judging.grader import Grader


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    grader: Grader
    pool: Pool
    chores: Chores
    workshop: Workshop
    throttle: Throttle


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


App = Annotated[Context, Depends(_context)]
