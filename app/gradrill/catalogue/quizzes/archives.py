"""A zip, of which only what is needed is read. Nothing is ever unpacked onto a disk."""

import io
import posixpath
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from gradrill.base.errors import Invalid, TooLarge
from gradrill.base.sizes import MB

MAX_UNPACKED_BYTES = 200 * MB
MAX_MEMBERS = 50_000
_BASES = re.compile(r"^(\$IMS[-_]CC[-_]FILEBASE\$|@@PLUGINFILE@@)/*")


class Archive:
    def __init__(self, data: bytes) -> None:
        if data.count(b"PK\x01\x02") > MAX_MEMBERS:  # before their list is read into memory
            raise TooLarge(f"The zip has over {MAX_MEMBERS:,} files. Export the quizzes alone.")
        with _damage("The zip"):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._members: dict[str, zipfile.ZipInfo] = {}
        for member in self._zip.infolist():
            require_inside(member.filename)
            if stat.S_ISLNK(member.external_attr >> 16):
                raise Invalid(
                    f"The zip has a link, {member.filename[:100]}, which may lead outside it."
                )
            name = _normal(member.filename)
            if not member.is_dir() and not re.search(r"(^|/)(__MACOSX/|\._)", name):
                self._members[name] = member
        self._by_end: dict[str, list[str]] = {}
        for name in self._members:
            self._by_end.setdefault(posixpath.basename(name).casefold(), []).append(name)
        self._read: dict[str, bytes] = {}
        self._unpacked = 0

    @property
    def names(self) -> list[str]:
        return list(self._members)

    def __contains__(self, name: str) -> bool:
        return _normal(name) in self._members

    def read(self, name: str) -> bytes:
        if (name := _normal(name)) in self._read:
            return self._read[name]
        if not (member := self._members.get(name)):
            raise Invalid(f"The zip is incomplete: it lacks {name[:100]}. Export it again.")
        if member.flag_bits & 1:
            raise Invalid("The zip has a password. Save it without one.")
        # The other methods can unpack to far more than the size that is declared.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Invalid("The zip is compressed in an unusual way. Save it as an ordinary zip.")
        self._unpacked += member.file_size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise TooLarge(
                f"The zip's quizzes and pictures come to over {MAX_UNPACKED_BYTES // MB} MB once "
                "they are unpacked. Export fewer at a time."
            )
        with _damage(f"{name[:100]}, in the zip,"), self._zip.open(member) as file:
            return self._read.setdefault(name, file.read(member.file_size + 1))

    def fetch(self, address: str) -> bytes | None:
        """Exports keep pictures in various folders, so it is found by the end of its path."""
        if re.match(r"\w+://", address):
            return None
        path = _normal(_BASES.sub("", unquote(address.partition("?")[0])))
        path = re.sub(r"^(\.\.?/|/)+", "", path).casefold()
        named = self._by_end.get(posixpath.basename(path), [])
        ending = [name for name in named if f"/{name.casefold()}".endswith(f"/{path}")]
        found = min(ending, key=len) if ending else named[0] if len(named) == 1 else None
        return self.read(found) if found else None


def require_inside(path: str) -> None:
    if re.match(r"[/\\]|[A-Za-z]:[/\\]", path) or ".." in re.split(r"[/\\]", path):
        raise Invalid(f"The zip has a path that leads outside it: {path[:100]}")


def _normal(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path.replace("\\", "/")))


@contextmanager
def _damage(what: str) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        OverflowError,
    ):
        raise Invalid(f"{what} is damaged or cut short. Export or download it again.") from None
