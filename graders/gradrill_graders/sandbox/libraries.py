"""The libraries that confined code may use: what is imported for it, and what it may read.

`LIBRARIES` is the one list of their names.
"""

import importlib
import importlib.util
import os
import re
import secrets
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

SETTING = "GRADRILL_LIBRARIES"  # more installed packages, which an operator offers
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


def _warm_pandas() -> None:
    """Each of these imports more of pandas on its first use."""
    import io

    import pandas as pd

    frame = pd.read_csv(io.StringIO("a,b,c\nx,1,2020-01-01\ny,2,2020-01-02"), parse_dates=["c"])
    frame.groupby("a").b.agg(["mean", "std"]).merge(frame, on="a").to_dict()
    frame.pivot_table("b", "a", "c").stack().to_csv()
    frame.query("b > 1").info(buf=io.StringIO())
    repr((frame.describe(), frame.b.rolling(2).mean(), pd.get_dummies(frame.a), frame.melt()))


def _warm_sklearn() -> None:
    import joblib  # type: ignore[import-untyped]
    from sklearn.cluster import KMeans
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import StandardScaler

    joblib.parallel_config("sequential")  # so that `n_jobs=-1` works, with no threads to be had
    cores = joblib.cpu_count(only_physical_cores=True)  # it asks the host once, as a child cannot
    sys.modules["joblib.parallel"].cpu_count = lambda *_, **__: cores  # type: ignore[attr-defined]
    KMeans(1, n_init=1).fit([[0.0], [1.0]])  # which finds the libraries that have thread pools
    if pd := sys.modules.get("pandas"):  # its first data frame has it import more
        scaling = make_column_transformer((StandardScaler(), ["a"])).set_output(transform="pandas")
        KMeans(1, n_init=1).fit(scaling.fit_transform(pd.DataFrame({"a": [0.0, 1.0]})))


@dataclass(frozen=True)
class Library:
    modules: str
    warm: Callable[[], None] = lambda: None
    dependencies: str | None = ""  # if None, the package's own metadata says
    devices: tuple[str, ...] = ()
    built_on: tuple[str, ...] = ()  # other libraries, which are loaded with it
    distribution: str = ""  # its name for pip, if that is another


_OUR_OWN = {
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
        "torch.nn.functional torch.optim torch.utils.data torch.utils.serialization",
        _warm_torch,
        "filelock fsspec functorch jinja2 markupsafe mpmath networkx sympy torchgen "
        "typing_extensions",
        ("/proc/cpuinfo", "/sys/devices/system/cpu", "/dev/urandom"),
    ),
    "pandas": Library(
        "pandas.api.types pandas.testing",
        _warm_pandas,
        "dateutil pyarrow pytz six tzdata",
        ("/usr/share/zoneinfo",),
    ),
    "sklearn": Library(
        "sklearn.base sklearn.cluster sklearn.compose sklearn.decomposition sklearn.dummy "
        "sklearn.discriminant_analysis sklearn.ensemble sklearn.feature_extraction.text "
        "sklearn.feature_selection sklearn.impute sklearn.linear_model sklearn.manifold "
        "sklearn.metrics sklearn.mixture sklearn.model_selection sklearn.naive_bayes "
        "sklearn.neighbors sklearn.neural_network sklearn.pipeline sklearn.preprocessing "
        "sklearn.svm sklearn.tree",
        _warm_sklearn,
        "cloudpickle joblib narwhals threadpoolctl",
        built_on=("scipy",),
        distribution="scikit-learn",
    ),
}


def _may_be_offered(package: str) -> bool:
    return package.isidentifier() and not package.startswith("gradrill")  # ours hold the answers


LIBRARIES = _OUR_OWN | {
    name: Library(name, dependencies=None)
    for name in os.environ.get(SETTING, "").replace(",", " ").split()
    if name not in _OUR_OWN and _may_be_offered(name)
}
_IMPORT = re.compile(r"^([ \t]*)(?:import|from) +(\w+)", re.MULTILINE)


def pip_name(library: str) -> str:
    return LIBRARIES[library].distribution or library


def imported_by(source: str) -> set[str]:
    """The libraries that some Python imports at its top level."""
    return {name for indent, name in _IMPORT.findall(source) if not indent} & LIBRARIES.keys()


def named_in(problem: str) -> set[str]:
    """The libraries that a problem file may need or allow: those that it imports or quotes."""
    words = {
        *re.findall(r"""["']([\w-]+)["']""", problem),
        *(n for _, n in _IMPORT.findall(problem)),
    }
    return {name for name in LIBRARIES if name in words or pip_name(name) in words}


def likely_wanted(problem: str, answers: Iterable[str]) -> set[str]:
    """Besides NumPy, what these answers will need loaded when they are run."""
    imported = {name for answer in answers for name in imported_by(answer)} - {"numpy"}
    return imported and (imported & named_in(problem)) | (imported_by(problem) & {"pandas"})


def to_load(wanted: Iterable[str]) -> tuple[str, ...]:
    """What a fork server loads, to give these. Any that this host does not offer is left out."""
    names = {name for name in wanted if name != "numpy" and name in LIBRARIES}
    names |= {base for name in names for base in LIBRARIES[name].built_on}
    return ("numpy", *sorted(filter(is_installed, names)))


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
        for package in (name, *_dependencies(name)):
            spec = importlib.util.find_spec(package)
            if spec and spec.origin:
                path = Path((spec.submodule_search_locations or [spec.origin])[0])
                yield from (path, path.with_suffix(".libs"))


def _dependencies(library: str) -> list[str]:
    if (listed := LIBRARIES[library].dependencies) is not None:
        return listed.split()

    from importlib.metadata import PackageNotFoundError, packages_distributions, requires

    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    providers = packages_distributions()
    needed, waiting = set[str](), list(providers.get(library, ()))
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in needed:
            needed.add(name)
            with suppress(PackageNotFoundError):
                wanted = map(Requirement, requires(name) or ())
                waiting += (r.name for r in wanted if not r.marker or r.marker.evaluate())
    return [
        package
        for package, names in providers.items()
        if _may_be_offered(package) and not needed.isdisjoint(map(canonicalize_name, names))
    ]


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
