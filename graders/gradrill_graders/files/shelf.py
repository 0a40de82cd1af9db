"""This process's copies of problems' files, in the folders that confined processes work in."""

import hashlib
import os
import shutil
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from gradrill_graders.files.pinning import File, require_room
from gradrill_graders.sandbox import SandboxError
from gradrill_graders.sandbox.folder import module_of

PIECE_BYTES = 2**20

_MAX_IDLE_BYTES = 500 * 10**6
_MAX_IDLE_FOLDERS = 500
_PREFIX = "gradrill-files-"
_NEW_SECONDS = 60

# Gives the pieces of the file that has this digest, or None if it has no such file.
Supplier = Callable[[str], Iterable[bytes] | None]
_Files = tuple[File, ...]


class MissingFiles(SandboxError):
    def __init__(self, digests: Sequence[str]) -> None:
        super().__init__("One of the problem's files could not be fetched.")
        self.digests = digests


class Folder:
    """It is removed once nothing refers to it. Its name cannot be guessed."""

    def __init__(self, parent: Path, files: _Files) -> None:
        self.path, self.files = parent / os.urandom(16).hex(), files
        self.path.mkdir()
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __fspath__(self) -> str:
        return str(self.path)

    @cached_property
    def module_texts(self) -> list[str]:
        names = (file.name for file in self.files if module_of(file.name))
        return [(self.path / name).read_text("utf-8-sig", "replace") for name in names]


class Shelf:
    """Files are known by their content, so any supplier's will do. Safe to share by threads."""

    def __init__(self) -> None:
        self._suppliers: list[Supplier] = []
        self._folders: weakref.WeakValueDictionary[_Files, Folder] = weakref.WeakValueDictionary()
        self._recent: dict[Folder, int] = {}  # with their sizes, the most recently used last
        self._root: Path | None = None
        self._lock, self._filling = threading.Lock(), threading.Lock()

    def add_supplier(self, supplier: Supplier) -> None:
        self._suppliers = [*self._suppliers, supplier]

    @contextmanager
    def supplied_by(self, supplier: Supplier) -> Iterator[None]:
        self.add_supplier(supplier)
        try:
            yield
        finally:
            self._suppliers = [other for other in self._suppliers if other is not supplier]

    def pieces(self, digest: str) -> Iterable[bytes]:
        for supplier in self._suppliers:
            if (pieces := supplier(digest)) is not None:
                return pieces
        raise MissingFiles([digest])

    def read(self, digest: str) -> bytes:
        return b"".join(self.pieces(digest))

    def folder(self, files: _Files) -> Folder | None:
        """One that has these files and no others. None if there are none."""
        if not files:
            return None
        if not (folder := self._folders.get(files)):
            require_room(files)
            with self._filling:
                folder = self._folders[files] = self._folders.get(files) or self._filled(files)
        with self._lock:
            self._recent.pop(folder, None)
            self._recent[folder] = sum(file.content.size for file in files)
            while (
                len(self._recent) > _MAX_IDLE_FOLDERS
                or sum(self._recent.values()) > _MAX_IDLE_BYTES
            ):
                del self._recent[next(iter(self._recent))]
        return folder

    def _filled(self, files: _Files) -> Folder:
        others = list(self._folders.values())  # which keeps them while they are linked to
        held = {f.content.digest: other.path / f.name for other in others for f in other.files}
        lacking: list[str] = []
        try:
            self._root = self._root or _private_folder(self)
            folder = Folder(self._root, files)
            for file in files:
                path, digest = folder.path / file.name, file.content.digest
                path.parent.mkdir(parents=True, exist_ok=True)
                if digest in held:
                    path.hardlink_to(held[digest])
                elif self._fetched(digest, path):
                    held[digest] = path
                else:
                    lacking.append(digest)
        except OSError as error:
            raise SandboxError(f"A problem's files could not be kept: {error.strerror}.") from None
        if lacking:
            raise MissingFiles(lacking)
        return folder

    def _fetched(self, digest: str, path: Path) -> bool:
        found = hashlib.sha256()
        try:
            with path.open("xb") as file:
                for piece in self.pieces(digest):
                    found.update(piece)
                    file.write(piece)
        except MissingFiles:
            return False
        return found.hexdigest() == digest


def _private_folder(owner: object) -> Path:
    """Its lock tells the system's cleaners, and our other processes, that it is in use."""
    import fcntl  # which Windows lacks, and Windows never grades

    for old in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            descriptor = os.open(old, os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                status = os.fstat(descriptor)
                if status.st_uid == os.getuid() and time.time() - status.st_mtime > _NEW_SECONDS:
                    shutil.rmtree(old)  # its process was killed
            finally:
                os.close(descriptor)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    fcntl.flock(os.open(folder, os.O_DIRECTORY), fcntl.LOCK_SH)
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return folder


SHELF = Shelf()
