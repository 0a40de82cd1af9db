"""What submitted code may import and call. This is for clear messages; the sandbox enforces it."""

import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.abc import MetaPathFinder
from types import ModuleType, TracebackType
from typing import Any, NoReturn

import numpy as np

from gradrill_graders.code.inert import make_inert
from gradrill_graders.code.messages import FILENAME, INERT, Failed
from gradrill_graders.sandbox import folder

_ALWAYS = {*sys.stdlib_module_names, *INERT, "numpy"}


class ImportRefused(ModuleNotFoundError):
    def __init__(self, report: Failed) -> None:
        super().__init__(f"No module named {report.subject!r} here", name=report.subject)
        self.report = report


class Imports:
    def __init__(self) -> None:
        self._libraries: list[str] = []
        self.own: dict[str, ModuleType] = {}  # the answer's files, if it has several

    def install(self) -> Callable[..., ModuleType]:
        """Gives the submitted code's `__import__`."""
        make_inert()
        try:
            os.close(os.open(np.__file__, os.O_RDONLY))
        except OSError:
            sys.meta_path.insert(1, _OnlyPreloaded())
        return self._import

    def restrict(self, libraries: list[str], forbidden: Iterable[str]) -> None:
        self._libraries = libraries
        for name in forbidden:
            _forbid(name)

    def _import(self, name: str, *arguments: Any, **options: Any) -> ModuleType:
        package = name.partition(".")[0]
        if name in self.own and name not in folder.modules():
            return self.own[name]
        if package not in _ALWAYS and package not in (*self._libraries, *folder.modules()):
            raise ImportRefused(Failed("not-allowed", package))
        if package in self._libraries and package not in sys.modules:
            raise ImportRefused(Failed("not-installed", package))
        return __import__(name, *arguments, **options)


def failing_module(trace: TracebackType | None) -> str | None:
    """The library's module that was being imported when this was raised, if any was."""
    for frame, _ in traceback.walk_tb(trace):
        code = frame.f_code
        if code.co_name == "<module>" and code.co_filename not in (FILENAME, "<string>"):
            return str(frame.f_globals.get("__name__"))
    return None


class _Forbidden:
    """Stands in for a banned function, or for an object whose methods are."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise RuntimeError(
            f"{self._name} is not allowed here, as it would do the exercise for you."
        )

    def __getattr__(self, attribute: str) -> "_Forbidden":
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return self


def _forbid(name: str) -> None:
    owner, _, attribute = name.rpartition(".")
    if name.partition(".")[0] in sys.modules:
        with suppress(AttributeError, ImportError):  # a later release of the library may lack it
            if hasattr(found := pkgutil.resolve_name(owner), attribute):
                setattr(found, attribute, _Forbidden(name))


class _OnlyPreloaded(MetaPathFinder):
    """Where no file can be opened, says so, instead of seeming to find that nothing exists."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name not in sys.builtin_module_names and name not in folder.modules():
            raise ImportRefused(Failed("not-preloaded", name))
