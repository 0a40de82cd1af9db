"""Lets many small pieces of database work share one transaction, and so one wait for the disk."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from sqlalchemy.exc import OperationalError

from gradrill.base.database import Database
from gradrill.base.errors import Unavailable

MAX_BATCH = 100  # on PostgreSQL each may take a lock, and the table of locks is not large

Item = TypeVar("Item")
Result = TypeVar("Result")
_Batch = list[tuple[Item, Future[Result]]]


class Batches(Generic[Item, Result]):
    """Whatever arrives while `work` is busy makes up its next batch.

    It gives a result for each item, and does all of them or none. It runs outside any request, so
    it must change nothing that `web/forms.py` checks. `linger` is the seconds for which a batch
    that is not full waits for more.
    """

    def __init__(
        self, work: Callable[[Database, list[Item]], Sequence[Result]], linger: float = 0
    ) -> None:
        self._work, self._linger = work, linger
        self._waiting: dict[Database, _Batch[Item, Result]] = {}  # while its thread runs
        self._threads = ThreadPoolExecutor(thread_name_prefix="batches")
        self._lock = threading.Condition()

    def submit(self, database: Database, item: Item) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # it is done even if its caller gives up
        with self._lock:
            if database not in self._waiting:
                self._threads.submit(self._drain, database)
            self._waiting.setdefault(database, []).append((item, future))
        return future

    async def run(self, database: Database, item: Item) -> Result:
        return await asyncio.wrap_future(self.submit(database, item))

    def close(self) -> None:
        """Waits for all that has been submitted."""
        with self._lock:
            self._lock.wait_for(lambda: not self._waiting)

    def _drain(self, database: Database) -> None:
        with self._lock:
            waiting = self._waiting[database]
        while True:
            if self._linger and len(waiting) < MAX_BATCH:
                time.sleep(self._linger)
            with self._lock:
                batch, waiting[:] = waiting[:MAX_BATCH], waiting[MAX_BATCH:]
            self._do(database, batch)
            with self._lock:
                if not waiting:
                    del self._waiting[database]
                    self._lock.notify_all()
                    return

    def _do(self, database: Database, batch: _Batch[Item, Result]) -> None:
        """A batch that fails is halved, so that one item's failure is no other's."""
        try:
            results = self._work(database, [item for item, _ in batch])
        except Exception as error:
            if len(batch) == 1 or isinstance(error, OperationalError | Unavailable):
                for _, future in batch:
                    future.set_exception(error)
            else:
                self._do(database, batch[: len(batch) // 2])
                self._do(database, batch[len(batch) // 2 :])
        else:
            for (_, future), result in zip(batch, results, strict=True):
                future.set_result(result)
