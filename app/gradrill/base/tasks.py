"""Long work for instructors, such as checks and regrades, kept apart from students' grading."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from gradrill.base.database import Database
from gradrill.base.threads import Turns
from gradrill_graders.judging.grader import Bench

_THREADS = 2
_PAUSE_SECONDS = 0.5

# A chore reports how many steps it has done, and of how many.
Report = Callable[[int, int], None]
Chore = Callable[[Bench, Report], None]

log = logging.getLogger(__name__)


@dataclass
class Progress:
    done: int = 0
    total: int = 0


class _Closing(Exception):
    pass


class Chores:
    """The database says which are unfinished, so any may be abandoned and started again."""

    def __init__(self, database: Database, new_bench: Callable[[], Bench]) -> None:
        self._database, self._new_bench = database, new_bench
        self._threads = Turns(_THREADS)
        self._under_way: dict[str, tuple[Future[None], Progress]] = {}
        self._lock = threading.Lock()
        self._closing = False

    def start(self, key: str, owner: str, chore: Chore) -> Future[None]:
        """Unless one with this key is under way."""
        with self._lock:
            if key not in self._under_way:
                progress = Progress()
                future = self._threads.submit(owner, partial(self._do, key, chore, progress))
                self._under_way[key] = future, progress
            return self._under_way[key][0]

    def progress(self, key: str) -> Progress:
        with self._lock:
            return self._under_way[key][1] if key in self._under_way else Progress()

    def close(self) -> None:
        self._closing = True
        self._threads.close()

    def _do(self, key: str, chore: Chore, progress: Progress) -> None:
        def report(done: int, total: int) -> None:
            if self._closing:
                raise _Closing
            progress.done, progress.total = done, total

        try:
            while not self._try(key, chore, report):
                report(0, 0)
                time.sleep(_PAUSE_SECONDS)
        except _Closing:
            pass
        except Exception:
            log.exception("%s is unfinished, and will be tried again", key)
            raise
        finally:
            with self._lock:
                del self._under_way[key]

    def _try(self, key: str, chore: Chore, report: Report) -> bool:
        """False while another process is at it. Afterwards, the chore finds nothing left to do."""
        with self._database.sole(key) as is_ours:
            if is_ours:
                with closing(self._new_bench()) as bench:
                    chore(bench, report)
        return is_ours


async def wait_for(chore: Future[None], seconds: float) -> None:
    """Raises whatever stopped the chore, if that happens in time."""
    waiting = asyncio.wrap_future(chore)
    waiting.add_done_callback(lambda done: done.cancelled() or done.exception())  # it is logged
    if (await asyncio.wait([waiting], timeout=seconds))[0]:
        waiting.result()
