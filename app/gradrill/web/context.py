"""What a running app owns."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from gradrill.database import Database
from gradrill.jobs.chores import Chores
from gradrill.jobs.pool import Pool
from gradrill.jobs.workshop import Workshop
from gradrill.settings import Settings
from gradrill.throttle import Throttle
from gradrill_graders.grader import Grader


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
