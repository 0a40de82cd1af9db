import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def every(seconds: float, task: Callable[[], object]) -> Iterator[None]:
    """Does the task now and at this interval, on a thread of its own, whatever it raises."""
    closing = threading.Event()

    def sweep() -> None:
        while True:
            try:
                task()
            except Exception:
                log.exception("A routine task failed, and will be tried again")
            if closing.wait(seconds):
                return

    thread = threading.Thread(target=sweep, name="sweeper", daemon=True)
    thread.start()
    try:
        yield
    finally:
        closing.set()
        thread.join()
