"""Bounds the time that a server or a worker takes to stop."""

import logging
import os
import threading
import time

REQUEST_SECONDS = 20  # for a server to answer what it has been asked
SERVER_SECONDS = 30
WORKER_SECONDS = 50  # more, since its jobs are all that it has
_LOG_SECONDS = 0.2  # for the log's own thread to write a line

log = logging.getLogger(__name__)


def exit_within(seconds: float) -> None:
    """Whatever is still under way. The database says what is unfinished, so nothing is lost."""

    def leave() -> None:
        time.sleep(seconds)
        log.warning("Some work was unfinished after %g s, and will be done again", seconds)
        time.sleep(_LOG_SECONDS)
        os._exit(0)

    threading.Thread(target=leave, name="stopping", daemon=True).start()
