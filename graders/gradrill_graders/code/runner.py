"""The student's process: loads the submitted code, calls it on request and reports the values.

The submitted code can tamper with all of this. That gains it nothing, as the judge believes only
the values.
"""

import __future__

import ast
import builtins
import inspect
import mmap
import os
import re
import signal
import site
import sys
import time
import traceback
from collections import deque
from collections.abc import Iterable
from functools import partial
from types import FrameType, ModuleType
from typing import Any, NoReturn

import msgspec
import numpy as np

from gradrill_graders.code.imports import ImportRefused, Imports, failing_module
from gradrill_graders.code.inert import Inert
from gradrill_graders.code.invoking import perform
from gradrill_graders.code.loops import Repeated, watching
from gradrill_graders.code.messages import (
    FILENAME,
    Bind,
    Execute,
    Failed,
    Invoke,
    Report,
    Request,
    Restrict,
    Returned,
    SetUp,
    Trial,
    Tried,
)
from gradrill_graders.code.printing import Printer
from gradrill_graders.code.trials import Trials
from gradrill_graders.code.values import encode, plain
from gradrill_graders.sandbox import folder
from gradrill_graders.sandbox.wire import Channel

_REQUESTS: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)
# As in a notebook, `await` needs no function. An annotation may name a library that is not here.
_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag
_KEPT_FRAMES = 8
# A little of what most answers do.
_REHEARSAL = """
import sys
import numpy as np

def rehearsal(X, k):
    X = np.exp(X - X.mean(axis=0))
    values = np.linalg.svd(X.T @ X, full_matrices=False)[1]
    if torch := sys.modules.get("torch"):
        T = torch.tensor(X)
        X = torch.linalg.svd(T.T @ T, full_matrices=False)[2][:k] ** 2 / T.sum()
    return X[:k], values**2 / values.sum()
"""


class Submission:
    def __init__(self) -> None:
        self.module = ModuleType("submission")
        self.imports = Imports()
        self._names = self._functions = vars(self.module)
        self._may_loop = True

    def answer(self, request: Request) -> Report | Tried:
        match request:
            case Invoke() if self._may_loop:
                return Returned(encode(plain(perform(request, self._functions))))
            case Invoke():
                with watching(request.draws or 1, self._names):
                    return Returned(encode(plain(perform(request, self._functions))))
            case Restrict(libraries, forbidden, loops, modules):
                self.imports.restrict(libraries, forbidden)
                self._may_loop = loops
                for name in modules:
                    self._add_module(name)
            case Execute():
                self._execute(request)
            case Bind():
                return self._bind(request)
            case SetUp():
                self._trials = Trials(request, self._names)
            case Trial():
                return self._trials.run(request)
        return Returned(None)

    def _add_module(self, name: str) -> None:
        module = self.imports.own[name] = ModuleType(name)
        vars(module).update(__builtins__=self._names["__builtins__"], __file__=f"{name}.py")
        if name not in folder.modules():
            sys.modules.setdefault(name, module)  # where a dataclass looks for it

    def _names_in(self, module: str) -> dict[str, Any]:
        return vars(self.imports.own[module]) if module else self._names

    def _execute(self, statement: Execute) -> None:
        names = self._names_in(statement.module)
        before = {name: names.get(name, getattr(builtins, name, None)) for name in statement.spares}
        try:
            text = "\n" * (statement.line - 1) + statement.code
            if waiting := eval(compile(text, FILENAME, "exec", _FLAGS, dont_inherit=True), names):
                deque(waiting.__await__(), maxlen=0)
        except BaseException:
            for name in statement.spoils:
                names.pop(name, None)
            raise
        finally:
            for name, function in before.items():
                if callable(function) and not callable(names.get(name)):
                    names[name] = function

    def _bind(self, request: Bind) -> Report:
        for name, module in request.homes.items():
            self._names[name] = self._names_in(module).get(name)
        for name, parameters in request.parameter_counts.items():
            if not callable(function := self._names.get(name)):
                return Failed("undefined", name, missing=name)
            try:
                inspect.signature(function, follow_wrapped=False).bind(*range(parameters))
            except TypeError:
                return Failed("signature", name)
            except ValueError:  # not written in Python, so calling it is the only way to know
                pass
        if request.harness:
            shared = (*request.parameter_counts, "__builtins__")
            self._functions = {name: self._names[name] for name in shared}
            exec(request.harness, self._functions)
        return Returned(None)


def rehearse() -> None:
    submission = Submission()
    for request in (
        Restrict([], []),
        Execute(_REHEARSAL, 1, [], []),
        Bind({"rehearsal": 2}, ""),
        Invoke("rehearsal", [encode(np.eye(4, 3)), 2]),
    ):
        msgspec.json.encode(submission.answer(_REQUESTS.decode(msgspec.json.encode(request))))


def serve(channel: Channel) -> None:
    printer, submission = Printer(), Submission()
    reserve = mmap.mmap(-1, 8 * 2**20)  # room to report in, once memory has run out

    def report(outcome: Report | Tried) -> None:
        printer.finish_call()
        channel.send(msgspec.json.encode(outcome))

    def on_interrupt(_: int, frame: FrameType | None) -> NoReturn:
        report(Failed("time", lines=_own_lines(traceback.walk_stack(frame))[::-1]))
        os._exit(1)

    signal.signal(signal.SIGUSR1, on_interrupt)
    _prepare_interpreter(submission, printer)
    while True:
        try:
            request = _REQUESTS.decode(channel.receive())
        except EOFError:
            channel.close()
            while True:  # exiting takes a core, which the judge wants just now
                time.sleep(60)
        try:
            report(submission.answer(request))
        except BaseException as error:
            if isinstance(error, MemoryError):
                reserve.close()
            report(failure := _failure(error, submission.imports.own))
            if failure.cause == "memory" and isinstance(request, Invoke):
                os._exit(1)  # the judge starts afresh, and each later call would fill it again


def _prepare_interpreter(submission: Submission, printer: Printer) -> None:
    site.setquit()
    sys.argv = ["submission.py"]
    sys.breakpointhook = partial(_no_keyboard, "breakpoint")
    sys.modules["submission"] = submission.module
    own = vars(builtins) | {
        "__import__": submission.imports.install(),
        "input": partial(_no_keyboard, "input"),
        "print": printer.print,
        # What a notebook provides, and a script exported from one still calls.
        "display": Inert,
        "get_ipython": Inert,
    }
    vars(submission.module).update(__builtins__=own, __file__="submission.py")


def _no_keyboard(name: str, *_: object, **__: object) -> NoReturn:
    raise RuntimeError(f"{name}() cannot be used, as there is no keyboard. Remove it.")


def _failure(error: BaseException, own: Iterable[str] = ()) -> Failed:
    lines = _own_lines(traceback.walk_tb(error.__traceback__))
    if isinstance(error, ImportRefused):
        return Failed(error.report.cause, error.report.subject, lines=lines)
    if isinstance(error, Repeated):
        return Failed("loop", lines=error.lines)
    if isinstance(error, SystemExit):
        return Failed("exit", lines=lines)
    try:
        message = str(error)[:1000].encode(errors="replace").decode()
    except Exception:
        message = ""
    if module := failing_module(error.__traceback__):
        return Failed("not-importable", module, message, lines)
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        return Failed("exception", "SyntaxError", error.msg, [error.lineno or 1])
    if isinstance(error, MemoryError) or "allocate memory" in message:  # as torch and mmap say it
        return Failed("memory", lines=lines)
    missing = str(error.name or "") if type(error) is NameError else ""
    for module in own:  # one of the answer's files may lack what another takes from it
        forms = rf"cannot import name '(\w+)' from '{module}'|module '{module}' has no \w+ '(\w+)'"
        if lacking := re.match(forms, message):
            missing = lacking[1] or lacking[2]
    return Failed("exception", type(error).__name__, message, lines, missing)


def _own_lines(frames: Iterable[tuple[FrameType, int]]) -> list[int]:
    own = (line for frame, line in frames if frame.f_code.co_filename == FILENAME and line)
    return list(deque(own, maxlen=_KEPT_FRAMES))
