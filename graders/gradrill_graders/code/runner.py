"""The student's process: loads the submitted code, calls it on request and reports the values.

The submitted code can tamper with all of this. That gains it nothing, as the judge believes only
the values. The import rules here are for clear messages; the sandbox does the enforcing.
"""

import builtins
import inspect
import mmap
import os
import pkgutil
import signal
import site
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from importlib.abc import MetaPathFinder
from types import FrameType, ModuleType
from typing import Any, NoReturn

import msgspec
import numpy as np

from gradrill_graders.code.messages import (
    FILENAME,
    INERT,
    Failed,
    Invoke,
    Load,
    Report,
    Returned,
)
from gradrill_graders.code.plotting import Inert, InertPlotting
from gradrill_graders.code.printing import Printer
from gradrill_graders.code.values import decode_argument, encode, plain
from gradrill_graders.sandbox.wire import Channel

_REQUESTS: msgspec.json.Decoder[Load | Invoke] = msgspec.json.Decoder(Load | Invoke)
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


class ImportRefused(ModuleNotFoundError):
    def __init__(self, report: Failed) -> None:
        super().__init__(f"No module named {report.subject!r} here", name=report.subject)
        self.report = report


def rehearse() -> None:
    module = ModuleType("rehearsal")
    load = Load(_REHEARSAL, {"rehearsal": 2}, [], "", [])
    invoke = Invoke("rehearsal", [encode(np.eye(4, 3)), 2])
    for request in map(_REQUESTS.decode, map(msgspec.json.encode, (load, invoke))):
        loading = isinstance(request, Load)
        msgspec.json.encode(_load(module, {}, load) if loading else _invoke(vars(module), invoke))


def serve(channel: Channel) -> None:
    printer = Printer()
    submission = sys.modules["submission"] = ModuleType("submission")
    harness: dict[str, Any] = {}
    reserve = mmap.mmap(-1, 8 * 2**20)  # room to report in, once memory has run out

    def report(outcome: Report) -> None:
        printer.finish_call()
        channel.send(msgspec.json.encode(outcome))

    def on_interrupt(_: int, frame: FrameType | None) -> NoReturn:
        report(Failed("time", lines=_own_lines(traceback.walk_stack(frame))[::-1]))
        os._exit(1)

    signal.signal(signal.SIGUSR1, on_interrupt)
    libraries: list[str] = []
    _prepare_interpreter(submission, libraries, printer)
    while True:
        try:
            request = _REQUESTS.decode(channel.receive())
        except EOFError:
            channel.close()
            while True:  # exiting takes a core, which the judge wants just now
                time.sleep(60)
        try:
            if isinstance(request, Load):
                libraries += request.libraries
                report(_load(submission, harness, request))
            else:
                report(_invoke(harness or vars(submission), request))
        except MemoryError as error:
            reserve.close()
            report(_failure(error))
        except BaseException as error:
            report(_failure(error))


def _load(submission: ModuleType, harness: dict[str, Any], request: Load) -> Report:
    for name in request.forbidden:
        _forbid(name)
    exec(compile(request.code, FILENAME, "exec", dont_inherit=True), vars(submission))
    for name, parameters in request.parameter_counts.items():
        function = vars(submission).get(name)
        if not callable(function):
            return Failed("undefined", name)
        try:
            inspect.signature(function, follow_wrapped=False).bind(*range(parameters))
        except TypeError:
            return Failed("signature", name)
        except ValueError:  # not written in Python, so calling it is the only way to know
            pass
    if request.harness:
        harness.update({name: vars(submission)[name] for name in request.parameter_counts})
        harness["__builtins__"] = vars(submission)["__builtins__"]
        exec(request.harness, harness)
    return Returned(None)


def _forbid(name: str) -> None:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise RuntimeError(f"{name} is not allowed here, as it would do the exercise for you.")

    owner, _, attribute = name.rpartition(".")
    if name.partition(".")[0] in sys.modules:
        with suppress(AttributeError, ImportError):  # a later release of the library may lack it
            if hasattr(found := pkgutil.resolve_name(owner), attribute):
                setattr(found, attribute, refuse)


def _invoke(functions: dict[str, Any], request: Invoke) -> Report:
    result = functions[request.function](*map(decode_argument, request.arguments))
    return Returned(encode(plain(result)))


def _prepare_interpreter(submission: ModuleType, libraries: list[str], printer: Printer) -> None:
    site.setquit()
    sys.argv = ["submission.py"]
    sys.breakpointhook = partial(_no_keyboard, "breakpoint")
    sys.meta_path.insert(0, InertPlotting())
    try:
        os.close(os.open(np.__file__, os.O_RDONLY))
    except OSError:
        sys.meta_path.insert(1, _OnlyPreloaded())
    own = vars(builtins) | {
        "__import__": _importer(libraries),
        "input": partial(_no_keyboard, "input"),
        "print": printer.print,
        # What a notebook provides, and a script exported from one still calls.
        "display": printer.print,
        "get_ipython": Inert,
    }
    vars(submission).update(__builtins__=own, __file__="submission.py")


def _no_keyboard(name: str, *_: object, **__: object) -> NoReturn:
    raise RuntimeError(f"{name}() cannot be used, as there is no keyboard. Remove it.")


def _importer(libraries: list[str]) -> Callable[..., ModuleType]:
    available = {*sys.stdlib_module_names, *INERT, "numpy"}

    def import_(name: str, *arguments: Any, **options: Any) -> ModuleType:
        package = name.partition(".")[0]
        if package not in available and package not in libraries:
            raise ImportRefused(Failed("not-allowed", package))
        if package in libraries and package not in sys.modules:
            raise ImportRefused(Failed("not-installed", package))
        return __import__(name, *arguments, **options)

    return import_


class _OnlyPreloaded(MetaPathFinder):
    """Where no file can be opened, says so, instead of seeming to find that nothing exists."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name not in sys.builtin_module_names:
            raise ImportRefused(Failed("not-preloaded", name))


def _failure(error: BaseException) -> Failed:
    lines = _own_lines(traceback.walk_tb(error.__traceback__))
    if isinstance(error, ImportRefused):
        return Failed(error.report.cause, error.report.subject, lines=lines)
    if isinstance(error, SystemExit):
        return Failed("exit", lines=lines)
    try:
        message = str(error)[:1000].encode(errors="replace").decode()
    except Exception:
        message = ""
    if isinstance(error, MemoryError) or "allocate memory" in message:  # as torch and mmap say it
        return Failed("memory", lines=lines)
    return Failed("exception", type(error).__name__, message, lines)


def _own_lines(frames: Iterable[tuple[FrameType, int]]) -> list[int]:
    own = (line for frame, line in frames if frame.f_code.co_filename == FILENAME and line)
    return list(deque(own, maxlen=_KEPT_FRAMES))
