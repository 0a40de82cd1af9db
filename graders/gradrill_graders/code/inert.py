"""Stand-ins for libraries that change no result: plots, displays, progress bars and compilers."""

import dis
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from gradrill_graders.code.messages import INERT, PLOTTING

# What `import *` brings.
_PYPLOT = """
    annotate arrow axes axhline axis axvline bar barh boxplot cla clf close cm colorbar contour
    contourf errorbar figure fill_between gca gcf grid hist imshow legend loglog matshow pcolormesh
    pie plot quiver rcParams savefig scatter semilogx semilogy show stem step style subplot subplots
    subplots_adjust suptitle text tight_layout title xlabel xlim xscale xticks ylabel ylim yscale
    yticks
"""
_LEFT_TO_PYTHON = {"abs", "bool", "bytes", "max", "min", "pow", "round"}  # as pylab leaves them


class Inert(NDArrayOperatorsMixin):
    """Stands for any figure, axis, artist or number, and absorbs whatever is done to it."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name.endswith("lim"):
            return lambda *_, **__: (0.0, 1.0)
        return _axes if name == "subplots" else self

    def _absorb(self, *_: object, **__: object) -> "Inert":
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __round__ = _absorb
    __array_ufunc__ = __array_function__ = _absorb
    __hash__ = object.__hash__

    def __exit__(self, *_: object) -> None:
        pass

    def __index__(self) -> int:
        return 1

    __len__ = __index__

    def __format__(self, _: str) -> str:
        return ""

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return (Inert,)

    def __iter__(self) -> Iterator["Inert"]:
        """As many items as the caller unpacks: `line, = plot(x)` or `n, bins, _ = hist(x)`."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else 1))


def _axes(nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: object) -> Any:
    axes = np.empty((nrows, ncols), dtype=object)
    axes.fill(Inert())
    return axes.squeeze()[()] if squeeze else axes


class Bar(Inert):
    """A progress bar: the items that it was given, and nothing more."""

    def __init__(self, iterable: Iterable[Any] = (), *_: object, **__: object) -> None:
        self._items: Any = iterable

    def __iter__(self) -> Iterator[Any]:
        yield from self._items

    def __len__(self) -> int:
        return len(self._items)

    write = pandas = Inert


def _compiler(finish: Callable[[Any], Any]) -> Callable[..., Any]:
    """A decorator that may be used bare, or first be given types and options."""

    def decorate(subject: object = None, *_: object, **__: object) -> Any:
        is_code = callable(subject) and not isinstance(subject, Inert)
        return finish(subject) if is_code else decorate

    return decorate


def _range_bar(*limits: int, **_: object) -> Bar:
    return Bar(range(*limits))


_UNCOMPILED = _compiler(lambda function: function)
_WORKING: dict[str, dict[str, object]] = {
    "tqdm": {
        **dict.fromkeys(["tqdm", "tqdm_notebook"], Bar),
        **dict.fromkeys(["trange", "tnrange"], _range_bar),
        "tenumerate": lambda items, start=0, **_: enumerate(items, start),
        "tzip": lambda *items, **_: zip(*items, strict=False),
    },
    "rich": {"track": Bar},
    "fastprogress": dict.fromkeys(["progress_bar", "master_bar"], Bar),
    "numba": {
        **dict.fromkeys(["jit", "njit"], _UNCOMPILED),
        "vectorize": _compiler(np.vectorize),
        "prange": range,
    },
}
_BAR_MODULES = ("auto", "autonotebook", "notebook", "std")


def make_inert() -> None:
    sys.meta_path.insert(0, _InertLibraries())
    if torch := sys.modules.get("torch"):  # its compilers need files and other processes
        vars(torch)["compile"] = vars(torch.jit)["script"] = _UNCOMPILED


class _InertLibraries(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_inert = name.partition(".")[0] in INERT
        return ModuleSpec(name, self, is_package=True) if is_inert else None

    def exec_module(self, module: ModuleType) -> None:
        names, package = vars(module), module.__name__.partition(".")[0]
        if module.__name__ == "pylab":
            for library in (np, np.linalg, np.random):
                public = set(library.__all__) & set(vars(library)) - _LEFT_TO_PYTHON
                names.update({name: vars(library)[name] for name in public})
            names.update(np=np, numpy=np, plt=module, linalg=np.linalg, random=np.random)
        if package in PLOTTING:
            names.update(dict.fromkeys(_PYPLOT.split(), Inert()))
            names["subplots"] = lambda *shape, **options: (Inert(), _axes(*shape, **options))
        if package == "tqdm":
            names.update(dict.fromkeys(_BAR_MODULES, module))
        names.update(_WORKING.get(package, {}))
        names["__all__"] = [name for name in names if name[0] != "_"]
        names.update(__getattr__=Inert().__getattr__, __version__="0")
