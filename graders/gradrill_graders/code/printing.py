"""The student's `print`, which must neither lose output in a crash nor use up the time limit."""

import io
import os
import sys
import time
from collections import deque
from contextlib import suppress
from typing import Any

from gradrill_graders.sandbox.wire import PAGE_BREAK

# Formatting an array is slow enough that a print in an inner loop could cause a timeout.
_SECONDS_A_CALL = 0.1
_LAST_PRINTS = 20


class Printer:
    """Prints at once until that has taken too long, and then holds back all but the last few."""

    def __init__(self) -> None:
        raw = io.FileIO(1, "w", closefd=False)
        self._output = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "replace")
        self._pipe = os.dup(1)  # which the submitted code may close
        self._held: deque[tuple[tuple[object, ...], dict[str, Any]]] = deque(maxlen=_LAST_PRINTS)
        self._count = 0
        self._seconds = 0.0
        sys.stdout = sys.stderr = self._output

    def print(self, *values: object, **options: Any) -> None:
        if (options.get("file") or sys.stdout) is not self._output:
            print(*values, **options)
        elif self._seconds > _SECONDS_A_CALL:
            self._held.append((values, options))
            self._count += 1
        else:
            started = time.perf_counter()
            print(*values, **options)
            self._output.flush()
            self._seconds += time.perf_counter() - started

    def finish_call(self) -> None:
        with suppress(Exception):  # the stream may be closed, or a value may refuse to print
            if cut := self._count - len(self._held):
                print(f"[... {cut:,} prints cut: past the output limit ...]", file=self._output)
            for values, options in self._held:
                options["file"] = self._output
                print(*values, **options)
            self._output.flush()
        with suppress(OSError):
            os.write(self._pipe, PAGE_BREAK)
        self._held.clear()
        self._count, self._seconds = 0, 0.0
