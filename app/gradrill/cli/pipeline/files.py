"""Submitted files, in a folder or a zip. Nothing is ever unpacked, and every read is bounded."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from gradrill.cli.pipeline.notebooks import without_outputs
from gradrill_graders.verdicts import Unreadable

MAX_FILE_MIB = 10
MAX_NOTEBOOK_MIB = 100  # with its outputs
MAX_INNER_ZIP_MIB = 100
MAX_FILES = 200_000

Opener = Callable[[], IO[bytes]]
Files = dict[PurePosixPath, Opener]

_EMPTY = "(empty)"  # stands in a folder that has no work, whose student must still be listed
_LITTER = {"__MACOSX", "__pycache__", "node_modules", "venv", "Thumbs.db", "desktop.ini"}
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def read_text(file: Path | Opener) -> str:
    return _decoded(_read(opener(file) if isinstance(file, Path) else file, MAX_FILE_MIB))


def read_code(path: PurePosixPath, open_: Opener) -> str:
    """A notebook comes without its outputs. If it is damaged, the grader will say how."""
    content = _read(open_, MAX_NOTEBOOK_MIB if path.suffix.lower() == ".ipynb" else MAX_FILE_MIB)
    if notebook := without_outputs(content):
        return notebook
    if len(content) > MAX_FILE_MIB * 2**20:
        raise Unreadable("The notebook is damaged. Open it, and save it again.")
    return _decoded(content)


def _decoded(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    if not content:
        return ""
    # A byte-order mark comes first, and then these in turn. Nothing is guessed from the content.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup
    return text or ""


def opener(path: Path) -> Opener:
    return lambda: path.open("rb")


def in_folder(folder: Path) -> Files:
    files: Files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(_is_work, folders)
        for path in (Path(parent, name) for name in filter(_is_work, names)):
            files[PurePosixPath(path.relative_to(folder))] = partial(_open_plain, path)
        if not folders and not any(map(_is_work, names)) and Path(parent) != folder:
            files[PurePosixPath(Path(parent).relative_to(folder), _EMPTY)] = io.BytesIO
        if len(files) > MAX_FILES:
            raise Unreadable(f"There are over {MAX_FILES:,} files, which is the limit.")
    return files


def in_zip(archive: Path | Opener) -> Files:
    content = (
        archive if isinstance(archive, Path) else io.BytesIO(_read(archive, MAX_INNER_ZIP_MIB))
    )
    try:
        opened = zipfile.ZipFile(content)
    except (OSError, *_BAD_ZIP) as error:
        raise Unreadable(f"This is not a zip that can be read: {error}.") from None
    if len(opened.infolist()) > MAX_FILES:
        raise Unreadable(f"The zip has over {MAX_FILES:,} files, which is the limit.")
    files: Files = {}
    folders = set()
    for member in opened.infolist():
        path = PureWindowsPath(_name_of(member))  # which takes either kind of slash
        if path.anchor or ".." in path.parts:
            raise Unreadable(f"The zip has a path outside itself: {member.filename[:100]}")
        kept = list(takewhile(_is_work, path.parts))
        if kept and len(kept) == len(path.parts) and not member.filename.endswith(("/", "\\")):
            files[PurePosixPath(*kept)] = partial(opened.open, member)
        elif kept:
            folders.add(PurePosixPath(*kept))
    files |= {
        f / _EMPTY: io.BytesIO
        for f in folders - {p for file in (*files, *folders) for p in file.parents}
    }
    return files


def _name_of(member: zipfile.ZipInfo) -> str:
    """Many tools write names in UTF-8 without saying so, and zipfile then reads them as cp437."""
    try:
        return member.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return member.filename


def _is_work(name: str) -> bool:
    return not name.startswith(".") and name not in _LITTER


def _open_plain(path: Path) -> IO[bytes]:
    """A link could lead to someone else's answer, and a pipe would never end."""
    if path.is_symlink() or not path.is_file():
        raise Unreadable("This is a link or a device, and not a plain file.")
    return path.open("rb")


def _read(open_: Opener, mebibytes: int) -> bytes:
    try:
        with open_() as stream:
            content = stream.read(mebibytes * 2**20 + 1)
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror or error}.") from None
    except _BAD_ZIP as error:
        raise Unreadable(f"The file cannot be read from its zip: {error}.") from None
    if len(content) > mebibytes * 2**20:
        raise Unreadable(f"The file is over the limit of {mebibytes} MiB.")
    return content
