"""A problem file on disk, with its files: in a folder of its own name, or else beside it."""

import os
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

from gradrill_graders.files.pinning import MAX_BYTES, Content, pin
from gradrill_graders.files.shelf import PIECE_BYTES, SHELF

_found: dict[str, Path] = {}  # by digest


def source_of(file: Path, text: str | None = None) -> str:
    """Its text, pinned. Any grader in this process can then fetch its files."""
    return pin(file.read_text("utf-8") if text is None else text, partial(_find, file))


def own_folder(file: Path) -> Path:
    return file.with_suffix("") if file.suffix else file.with_name(f"{file.name}-files")


def place_of(file: Path, name: str) -> Path | None:
    """Where the problem in `file` has the file of this name."""
    places = (own_folder(file) / name, file.parent / name)
    return next((path for path in places if os.path.isfile(path)), None)  # noqa: PTH113


def _find(file: Path, name: str) -> Content | None:
    return content_at(path) if (path := place_of(file, name)) else None


def content_at(path: Path) -> Content | None:
    try:
        status = path.stat()
        content = _read(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return None
    _found[content.digest] = path.absolute()
    return content


@lru_cache(maxsize=1024)
def _read(path: Path, size: int, *_: int) -> Content:
    """One that is too large is refused for its size, so it need not be read."""
    return Content("0" * 64, size) if size > MAX_BYTES else Content.of(path.read_bytes())


def _supply(digest: str) -> Iterator[bytes] | None:
    """Unless the file has changed since."""
    if not (path := _found.get(digest)):
        return None
    now = content_at(path)
    return _pieces(path) if now and now.digest == digest else None


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, PIECE_BYTES), b"")


SHELF.add_supplier(_supply)
