"""Long work for instructors, such as checks and regrades, kept apart from students' grading."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from gradrill.base.database import Database
from gradrill.base.threads import FairThreads
from gradrill_graders.judging.grader import Backend

_THREADS = 2
_PAUSE_SECONDS = 0.5

# A task reports how many steps it has done, and of how many.
ReportProgress = Callable[[int, int], None]
Task = Callable[[Backend, ReportProgress], None]

log = logging.getLogger(__name__)


@dataclass
class Progress:
    done: int = 0
    total: int = 0
    waiting: bool = False  # for its turn


class _Closing(Exception):
    pass


class LongTasks:
    """The database says which are unfinished, so any may be abandoned and started again."""

    def __init__(self, database: Database, new_backend: Callable[[], Backend]) -> None:
        self._database, self._new_backend = database, new_backend
        self._threads = FairThreads(_THREADS)
        self._under_way: dict[str, tuple[Future[None], Progress]] = {}
        self._lock = threading.Lock()
        self._closing = False
        # Starting one takes longer than checking a simple problem, so a queue of tasks shares it.
        self._backend: Backend | None = None

    def start(self, key: str, owner: str, task: Task) -> Future[None]:
        """Unless one with this key is under way."""
        with self._lock:
            if key not in self._under_way:
                progress = Progress(waiting=True)
                future = self._threads.submit(owner, partial(self._do, key, task, progress))
                self._under_way[key] = future, progress
            return self._under_way[key][0]

    def progress(self, key: str) -> Progress:
        with self._lock:
            return self._under_way[key][1] if key in self._under_way else Progress()

    def close(self) -> None:
        self._closing = True
        self._threads.close()
        if self._backend:
            self._backend.close()

    def _do(self, key: str, task: Task, progress: Progress) -> None:
        def report(done: int, total: int) -> None:
            if self._closing:
                raise _Closing
            progress.done, progress.total = done, total

        progress.waiting = False
        try:
            while not self._try(key, task, report):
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
                idle, self._backend = (
                    (None, self._backend) if self._under_way else (self._backend, None)
                )
            if idle:
                idle.close()

    def _try(self, key: str, task: Task, report: ReportProgress) -> bool:
        """False while another process is at it. Afterwards, the task finds nothing left to do."""
        with self._database.sole(key) as is_ours:
            if is_ours:
                with self._lock:
                    backend = self._backend = self._backend or self._new_backend()
                task(backend, report)
        return is_ours
