"""In a student's process: runs one edited program after another on the same calls."""

import __future__

import signal
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from numbers import Integral, Real
from types import CodeType, FrameType
from typing import Any

import msgspec

from gradrill_graders.code.invoking import perform
from gradrill_graders.code.messages import FILENAME, SetUp, Sort, Trial, Tried
from gradrill_graders.code.values import encode, plain

_AGAIN_SECONDS = 0.002  # a bare `except` may swallow the first alarm
_FLAGS = __future__.annotations.compiler_flag


class _TooSlow(BaseException):
    pass


class Trials:
    """Each starts from a fresh copy of `names`. One that loops is stopped, and the next goes on."""

    def __init__(self, setup: SetUp, names: dict[str, Any]) -> None:
        self._setup = setup
        self._names = names | {"__builtins__": names["__builtins__"] | {"print": _nothing}}
        self._harness = compile(setup.harness, "<string>", "exec")
        self._is_timing = False
        warnings.simplefilter("ignore")
        signal.signal(signal.SIGPROF, self._stop)

    def run(self, trial: Trial) -> Tried:
        tried, started = Tried([]), time.process_time()
        try:
            try:
                self._is_timing = True
                signal.setitimer(signal.ITIMER_PROF, trial.seconds, _AGAIN_SECONDS)
                sys.settrace(_tracer(tried) if trial.traced else None)
                self._call(self._load(trial), trial, tried)
            finally:
                self._is_timing = False
        except BaseException as error:  # it is likely to be wrong, in any way at all
            tried.too_slow = isinstance(error, _TooSlow)
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        tried.seconds = time.process_time() - started
        return tried

    def _load(self, trial: Trial) -> dict[str, Any]:
        names = dict(self._names)
        for index, (code, line) in enumerate(self._setup.statements):
            if index in trial.edited:
                exec(_compiled.__wrapped__(trial.edited[index], line), names)
            else:
                with suppress(Exception):  # a self-check, say, which the answer may do without
                    exec(_compiled(code, line), names)
        if self._setup.harness:
            names = {name: names[name] for name in (*self._setup.defines, "__builtins__")}
            exec(self._harness, names)
        return names

    def _call(self, functions: dict[str, Any], trial: Trial, tried: Tried) -> None:
        for index in trial.calls:
            call = self._setup.calls[index]
            try:
                value = encode(plain(perform(call, functions)))
            except Exception:
                value = None
            tried.results.append(msgspec.Raw(msgspec.json.encode(value)))

    def _stop(self, *_: object) -> None:
        if self._is_timing:
            raise _TooSlow


@lru_cache(maxsize=256)
def _compiled(code: str, line: int) -> CodeType:
    text = "\n" * (line - 1) + code
    compiled: CodeType = compile(text, FILENAME, "exec", _FLAGS, dont_inherit=True)
    return compiled


def _nothing(*_: object, **__: object) -> None:
    pass


def _tracer(tried: Tried) -> Callable[[FrameType, str, Any], Any]:
    seen: dict[str, set[Sort]] = defaultdict(set)

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code.co_filename != FILENAME:
            return None
        tried.lines.add(frame.f_lineno or 0)
        if event == "return" and frame.f_code.co_name != "<module>":
            for name, value in frame.f_locals.items():
                seen[name].add(sort := _sort(value))
                if len(seen[name]) == 1 or seen[name] == {"whole", "real"}:
                    tried.sorts[name] = sort if len(seen[name]) == 1 else "real"
                else:  # it is one thing here, and another there
                    tried.sorts.pop(name, None)
        return trace

    return trace


def _sort(value: object) -> Sort:
    if isinstance(value, Real) and not isinstance(value, bool):
        return "whole" if isinstance(value, Integral) else "real"
    if isinstance(value, tuple | list) and value:
        if all(isinstance(item, Integral) for item in value):
            return "wholes"
        return "array" if isinstance(value, list) else "other"
    return "array" if hasattr(value, "shape") else "function" if callable(value) else "other"
