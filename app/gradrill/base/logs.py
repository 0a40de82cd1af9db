"""Logs, as JSON lines or as plain text on a terminal.

An exception's message may quote an answer, an address or a token, so only its type and its place
are logged. Lines are written by a thread of their own: a slow reader costs lines, never requests.
"""

import logging
import os
import select
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import msgspec

from gradrill_graders.jobs import ProblemError
from gradrill_graders.sandbox import SandboxError

_STDERR = 2
_MAX_UNWRITTEN = 20_000
_PAUSE_SECONDS = 0.1


@contextmanager
def logging_to_stderr(level: str) -> Iterator[None]:
    """A record's `fields`, given as `extra`, are logged too."""
    handler, root = _Handler(), logging.getLogger()
    root.addHandler(handler)
    root.setLevel(max(logging.WARNING, logging.getLevelNamesMapping()[level.upper()]))
    logging.getLogger("gradrill").setLevel(level.upper())
    try:
        yield
    finally:
        root.removeHandler(handler)
        handler.close()


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._render = _as_text if os.isatty(_STDERR) else _as_json
        self._lines: deque[bytes] = deque(maxlen=_MAX_UNWRITTEN)
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, name="logs", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._lines.append(self._render(_entry(record)))
        except Exception:  # logging's own report of this would print the arguments
            self._lines.append(self._render({"level": "error", "message": "A log line was lost"}))

    def close(self) -> None:
        self._closing.set()
        self._writer.join(timeout=1)
        super().close()

    def _keep_writing(self) -> None:
        while not self._closing.wait(_PAUSE_SECONDS):
            self._write()
        self._write()

    def _write(self) -> None:
        while self._lines:
            batch = self._lines.popleft()
            # Up to this size, the lines of several processes cannot be mixed.
            while self._lines and len(batch) + len(self._lines[0]) <= select.PIPE_BUF:
                batch += self._lines.popleft()
            with suppress(OSError):
                os.write(_STDERR, batch)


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


def _as_json(entry: dict[str, object]) -> bytes:
    return msgspec.json.encode(entry) + b"\n"


def _as_text(entry: dict[str, object]) -> bytes:
    stack = entry.pop("stack", None)
    for name in ("time", "logger", "process"):
        entry.pop(name, None)
    words = [
        f"{datetime.now().astimezone():%X}",
        f"{entry.pop('level')}:",
        str(entry.pop("message")),
    ]
    line = " ".join(words + [f"{name}={value}" for name, value in entry.items()])
    lines = [line, *stack] if isinstance(stack, list) else [line]
    return ("\n    ".join(lines) + "\n").encode(errors="replace")
