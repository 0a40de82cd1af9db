from typing import Annotated

from fastapi import Depends, Request

from gradrill.work.context import WorkContext


async def _context(request: Request) -> WorkContext:
    context: WorkContext = request.app.state.context
    return context


App = Annotated[WorkContext, Depends(_context)]
