"""The folder that a child works in. It may read the files there, and import the modules.

Without Landlock a child can open no file at all. It then maps the folder's files into memory
before it is confined, and `open` reads from those.
"""

import builtins
import errno
import importlib
import io
import mmap
import os
import sys
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import IO, Any

# What reading a file imports on the way, which could not be done once confined.
_FOR_READING = "encodings.cp437 encodings.cp1252 encodings.utf_16 encodings.utf_8_sig gzip zipfile"

_open = io.open
_modules: dict[str, Path] = {}  # a package's is its `__init__.py`, if it has one, or its folder
_mapped: dict[str, mmap.mmap | bytes] = {}  # by absolute path


def module_of(name: str) -> str:
    """The module that a file of this name is imported as, if it is one."""
    parts = name.removesuffix(".py").removesuffix("/__init__").split("/")
    return ".".join(parts) if name.endswith(".py") and all(map(str.isidentifier, parts)) else ""


def modules() -> set[str]:
    return set(_modules)


@cache
def module_texts() -> list[str]:
    files = filter(Path.is_file, _modules.values())
    return [file.read_bytes().decode(errors="replace").removeprefix("\ufeff") for file in files]


def replace_open() -> None:
    """In the fork server, before any library has taken the real one for its own use."""
    builtins.open = io.open = _open_mapped  # type: ignore[assignment]
    for module in _FOR_READING.split():
        importlib.import_module(module)


def enter(folder: int) -> None:
    """Before the child is confined."""
    os.fchdir(folder)
    here = Path.cwd()
    for path in sorted(filter(Path.is_file, here.rglob("*"))):
        if builtins.open is _open_mapped:
            with _open(path, "rb") as file:
                size = path.stat().st_size
                _mapped[str(path)] = (
                    mmap.mmap(file.fileno(), size, prot=mmap.PROT_READ) if size else b""
                )
        if module := module_of(str(path.relative_to(here))):
            _modules[module] = path
            while module := module.rpartition(".")[0]:
                _modules.setdefault(module, here.joinpath(*module.split(".")))
    sys.meta_path.insert(0, _Importer())


class _Importer:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not (file := _modules.get(name)):
            return None
        is_package = file.is_dir() or file.name == "__init__.py"
        return ModuleSpec(name, self, origin=str(file), is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if (file := _modules[module.__name__]).is_file():
            module.__file__ = str(file)
            name = str(file.relative_to(Path.cwd()))
            exec(compile(file.read_bytes(), name, "exec", dont_inherit=True), vars(module))


class _MappedFile(io.RawIOBase):
    def __init__(self, name: object, content: mmap.mmap | bytes) -> None:
        self.name, self.mode = name, "rb"
        self._content, self._position = memoryview(content), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        room = memoryview(buffer).cast("B")
        piece = self._content[self._position :][: len(room)]
        room[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def readall(self) -> bytes:
        rest = bytes(self._content[self._position :])
        self._position += len(rest)
        return rest

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (position := offset + (0, self._position, len(self._content))[whence]) < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = position
        return position


def _open_mapped(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    *more: Any,
    **options: Any,
) -> IO[Any]:
    if _mapped and not isinstance(file, int) and set(mode) <= set("rbt"):
        path = os.path.abspath(os.fsdecode(file))  # noqa: PTH100 (pathlib keeps "..")
        if path in _mapped:
            stream = io.BufferedReader(_MappedFile(file, _mapped[path]))
            return stream if "b" in mode else io.TextIOWrapper(stream, encoding, errors, newline)
        Path(path).stat()  # so that a name which is not there is said not to be
    return _open(file, mode, buffering, encoding, errors, newline, *more, **options)
