import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def every(
    seconds: float, task: Callable[[], object], sooner: threading.Event | None = None
) -> Iterator[None]:
    """Does the task now and at this interval, on a thread of its own, whatever it raises."""
    closing, woken = threading.Event(), sooner or threading.Event()

    def sweep() -> None:
        while not closing.is_set():
            try:
                task()
            except Exception:
                log.exception("A routine task failed, and will be tried again")
                closing.wait(1)
            woken.wait(0 if closing.is_set() else seconds)
            woken.clear()

    thread = threading.Thread(target=sweep, name="sweeper", daemon=True)
    thread.start()
    try:
        yield
    finally:
        closing.set()
        woken.set()
        thread.join()
