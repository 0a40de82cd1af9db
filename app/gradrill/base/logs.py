"""Logs, as JSON lines or as plain text on a terminal.

An exception's message may quote an answer, an address or a token, so only its type and its place
are logged. Lines are written by a thread of their own: a slow reader costs lines, never requests.
"""

import logging
import os
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from logging.handlers import QueueHandler
from queue import Queue
from typing import Any

import msgspec

from gradrill_graders.jobs import ProblemError
from gradrill_graders.sandbox import SandboxError

_STDERR = 2
_MAX_UNWRITTEN = 20_000
_REST_SECONDS = 0.05  # so that a busy server does not wake the writer for each line


@contextmanager
def logging_to_stderr(level: str) -> Iterator[None]:
    """A record's `fields`, given as `extra`, are logged too."""
    lines: Queue[logging.LogRecord | None] = Queue()
    lines.queue = deque(maxlen=_MAX_UNWRITTEN)  # which drops the oldest
    handler, root = QueueHandler(lines), logging.getLogger()
    handler.setFormatter(_Formatter())
    root.addHandler(handler)
    root.setLevel(max(logging.WARNING, logging.getLevelNamesMapping()[level.upper()]))
    logging.getLogger("gradrill").setLevel(level.upper())
    # Not a QueueListener with a StreamHandler: at exit, they wait for ever for a slow reader.
    (writer := threading.Thread(target=_write, args=[lines], name="logs", daemon=True)).start()
    try:
        yield
    finally:
        root.removeHandler(handler)
        lines.put(None)
        writer.join(timeout=1)


def _write(lines: Queue[logging.LogRecord | None]) -> None:
    while line := lines.get():
        with suppress(OSError):
            os.write(_STDERR, f"{line.msg}\n".encode(errors="replace"))
        if lines.empty():
            time.sleep(_REST_SECONDS)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        try:
            return _written(_entry(record))
        except Exception:  # logging's own report of this would print the arguments
            return _written({"level": "error", "message": "A log line was lost"})


def _entry(record: logging.LogRecord) -> dict[str, object]:
    if isinstance(record.args, tuple):
        record.args = tuple(_named(a) if isinstance(a, BaseException) else a for a in record.args)
    # asyncio adds the failed task, with its exception, on further lines.
    message = record.getMessage().partition("\n")[0]
    entry: dict[str, object] = {
        "time": datetime.fromtimestamp(record.created, UTC),
        "level": record.levelname.lower(),
        "logger": record.name,
        "process": record.process,
        "message": message,
        **getattr(record, "fields", {}),
    }
    if record.exc_info and (error := record.exc_info[1]):
        frames = traceback.walk_tb(error.__traceback__)
        entry["error"] = _named(error)
        entry["stack"] = [f"{f.f_code.co_filename}:{n} {f.f_code.co_name}" for f, n in frames]
    return entry


def _named(error: BaseException) -> str:
    kind = type(error).__name__
    match error:
        case SandboxError():  # never the submitted code's doing
            return f"{kind}: {error}"
        case ProblemError(line=int(line)):
            return f"{kind} on line {line}"
        case OSError(errno=int(number)):
            return f"{kind}: {os.strerror(number)}"
    return f"{kind} from {type(error.__cause__).__name__}" if error.__cause__ else kind


def _written(entry: dict[str, Any]) -> str:
    if not os.isatty(_STDERR):
        return msgspec.json.encode(entry).decode()
    start = f"{datetime.now().astimezone():%X} {entry.pop('level')}: {entry.pop('message')}"
    stack = entry.pop("stack", [])
    fields = (f"{k}={v}" for k, v in entry.items() if k not in ("time", "logger", "process"))
    return "\n    ".join([" ".join([start, *fields]), *stack])
