"""What is wrong with a problem file, and on which line."""

import inspect
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Literal

FILENAME = "<problem>"

Rule = Literal[
    "runs",
    "repeatable",
    "varied",
    "text",
    "key",
    "empty",
    "mistake",
    "solution",
    "starter",
    "wrong-solution",
    "mutant",
]


class Flaw(ValueError):
    """It is at the first of `quotes` that the file has, as near to `line` as can be."""

    def __init__(self, rule: Rule, message: str, line: int | None = None, *quotes: str) -> None:
        super().__init__(message)
        self.rule, self.line, self.quotes = rule, line, quotes

    def line_in(self, source: str) -> int | None:
        lines = source.split("\n")
        for quote in filter(None, map(str.strip, self.quotes)):
            if found := [number for number, text in enumerate(lines, 1) if quote in text]:
                return min(found, key=self._remoteness)
        return self.line

    def _remoteness(self, number: int) -> tuple[bool, int]:
        # A solution's text follows `Code(`, and what comes before that may be the reference.
        too_early = self.rule in ("solution", "mutant") and number < (self.line or 0)
        return too_early, abs(number - (self.line or 0))


class Doubt(Flaw):
    """Worth its author's attention, but no bar to publishing."""


def as_flaw(error: BaseException) -> Flaw:
    if isinstance(error, Flaw):
        return error
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        return Flaw("runs", f"SyntaxError: {error.msg}", error.lineno)
    line = innermost_line(reversed(list(traceback.walk_tb(error.__traceback__))))
    if isinstance(error, MemoryError):
        return Flaw("runs", "The problem ran out of memory.", line)
    return Flaw("runs", f"{type(error).__name__}: {error}", line)


def current_line() -> int | None:
    """The line of the problem file that is being run."""
    return innermost_line(traceback.walk_stack(inspect.currentframe()))


def innermost_line(frames: Iterable[tuple[FrameType, int]]) -> int | None:
    return next((line for frame, line in frames if frame.f_code.co_filename == FILENAME), None)
