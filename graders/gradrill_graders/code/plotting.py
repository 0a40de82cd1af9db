"""Makes plotting do nothing. matplotlib cannot work without a folder to write in."""

import dis
import sys
from collections.abc import Iterator, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from gradrill_graders.code.messages import PLOTTING


class Inert:
    """Stands for any figure, axis, artist or setting, and absorbs whatever is done to it."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _subplots if name == "subplots" else self

    def _absorb(self, *_: object, **__: object) -> "Inert":
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __neg__ = _absorb
    __add__ = __radd__ = __sub__ = __rsub__ = _absorb
    __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _absorb

    def __exit__(self, *_: object) -> None:
        pass

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return (Inert,)

    def __iter__(self) -> Iterator["Inert"]:
        """As many items as the caller unpacks: `line, = plot(x)` or `n, bins, _ = hist(x)`."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else 1))


def _subplots(nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: object) -> Any:
    axes = np.empty((nrows, ncols), dtype=object)
    axes.fill(Inert())
    return Inert(), axes.squeeze()[()] if squeeze else axes


class InertPlotting(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        plots = name.partition(".")[0] in PLOTTING
        return ModuleSpec(name, self, is_package=True) if plots else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=Inert().__getattr__, __version__="0")
