"""The libraries that confined code may use: what is imported for it, and what it may read."""

import importlib
import importlib.util
import os
import secrets
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

# Without Landlock no file can be opened, so only what is preloaded can be imported.
STANDARD_MODULES = """
    __future__ abc array bisect cmath collections contextlib copy csv dataclasses datetime decimal
    encodings.ascii encodings.latin_1 enum fractions functools gc heapq inspect io itertools json
    logging math numbers operator os pathlib pprint random re statistics string struct sys
    textwrap time timeit traceback types typing warnings
"""


def _warm_numpy() -> None:
    import numpy as np

    square = np.exp(np.eye(3) - np.eye(3).mean(axis=0))
    np.linalg.svd(square.T @ square)  # BLAS reserves its buffer on first use
    np.linalg.eigh(square / square.sum())


def _warm_scipy() -> None:
    import scipy.linalg

    scipy.linalg.eigh([[2.0, 1.0], [1.0, 2.0]])


def _warm_torch() -> None:
    import torch

    torch.set_num_threads(1)
    # A child cannot start threads, and OpenMP aborts the process when it fails to.
    torch.set_num_threads = torch.set_num_interop_threads = lambda count: None  # type: ignore[assignment]
    weight = torch.ones(2, 2, requires_grad=True)
    torch.autograd.backward(torch.linalg.svdvals(weight).sum())
    torch.optim.Adam([weight]).step()  # the first step imports two seconds' worth of modules
    repr(weight)


@dataclass(frozen=True)
class Library:
    modules: str
    warm: Callable[[], None]
    dependencies: str = ""
    devices: tuple[str, ...] = ()


LIBRARIES = {
    "numpy": Library(
        "numpy.fft numpy.lib.stride_tricks numpy.linalg numpy.ma numpy.matlib numpy.polynomial "
        "numpy.random numpy.rec numpy.testing numpy.typing",
        _warm_numpy,
    ),
    "scipy": Library(
        "scipy.cluster.vq scipy.constants scipy.fft scipy.integrate scipy.interpolate "
        "scipy.linalg scipy.ndimage scipy.optimize scipy.signal scipy.sparse.csgraph "
        "scipy.sparse.linalg scipy.spatial.distance scipy.special scipy.stats",
        _warm_scipy,
    ),
    "torch": Library(
        "torch.nn.functional torch.optim torch.utils.data",
        _warm_torch,
        "filelock fsspec functorch jinja2 markupsafe mpmath networkx sympy torchgen "
        "typing_extensions",
        ("/proc/cpuinfo", "/sys/devices/system/cpu", "/dev/urandom"),
    ),
}


def is_installed(library: str) -> bool:
    return importlib.util.find_spec(library) is not None


def preload(libraries: Iterable[str]) -> None:
    _import(STANDARD_MODULES)
    for name in libraries:
        _import(LIBRARIES[name].modules)
        LIBRARIES[name].warm()
    sys.meta_path[sys.meta_path.index(PathFinder)] = _OnlyReadable


class _OnlyReadable(PathFinder):
    """A package that a child may not read seems absent, which libraries allow for in an extra."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = super().find_spec(name, path, target)
        if spec and spec.origin and path is None:
            try:
                os.close(os.open(spec.origin, os.O_RDONLY))
            except PermissionError:
                return None
        return spec


def _import(modules: str) -> None:
    for module in modules.split():
        importlib.import_module(module)


def reseed() -> None:
    """Or a child would draw the same "random" numbers as its siblings."""
    sys.modules["numpy"].random.seed(secrets.randbits(32))
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(secrets.randbits(63))


def standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


def readable_paths(libraries: Iterable[str]) -> Iterator[Path]:
    """Python's own files and these libraries', but no other package: ours hold the answers."""
    stdlib = standard_library()
    packages = {Path(entry).resolve() for entry in sys.path} | {stdlib / "site-packages"}
    packages -= {stdlib, stdlib / "lib-dynload"}
    for folder in (stdlib, _system_libraries()):
        yield from _except(folder, packages)
    yield from stdlib.parent.glob("lib*.so*")  # conda's Python brings its own
    yield Path("/etc/ld.so.cache")
    for name in libraries:
        yield from map(Path, LIBRARIES[name].devices)
        for package in (name, *LIBRARIES[name].dependencies.split()):
            spec = importlib.util.find_spec(package)
            if spec and spec.origin:
                path = Path((spec.submodule_search_locations or [spec.origin])[0])
                yield from (path, path.with_suffix(".libs"))


def _system_libraries() -> Path:
    """Where the C library lives, and with it whatever the standard library's extensions link to."""
    mapped = (Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines())
    return next(path.parent for path in mapped if path.name.startswith(("libc.", "libc-", "ld-")))


def _except(path: Path, excluded: set[Path]) -> Iterator[Path]:
    if path in excluded or path.is_symlink():
        return
    if any(other.is_relative_to(path) for other in excluded):
        with suppress(OSError):
            for entry in path.iterdir():
                yield from _except(entry, excluded)
    else:
        yield path
