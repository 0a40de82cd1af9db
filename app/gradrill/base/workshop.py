"""Where authors' drafts are loaded, previewed and tried: apart from students' grading."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from gradrill.base.threads import Turns
from gradrill_graders.judging.grader import Bench, Grader

_THREADS = 4

Result = TypeVar("Result")


class Workshop:
    def __init__(self, bench: Bench) -> None:
        self.grader = Grader(bench)
        self._threads = Turns(_THREADS)

    async def run(self, account_id: str, job: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._threads.submit(account_id, job))

    def close(self) -> None:
        self._threads.close()
        self.grader.close()
