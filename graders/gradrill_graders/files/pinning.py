"""A source is pinned by a last line, a comment, which says exactly which files go with it."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import msgspec

from gradrill_graders.files import pictures
from gradrill_graders.files.naming import Role, is_name, listed, mentioned
from gradrill_graders.flaws import Flaw
from gradrill_graders.jobs import ProblemError

MAX_SOURCE_CHARACTERS = 200_000  # before it is pinned
MAX_FILES = 200
MAX_BYTES = 100 * 10**6  # of all of a problem's files together

_MARK = "\n# gradrill-files: "


@dataclass(frozen=True)
class Content:
    digest: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
    size: int
    picture: str = ""  # its media type, if it can be shown

    @classmethod
    def of(cls, content: bytes) -> "Content":
        picture = ""
        with suppress(ProblemError):
            picture = pictures.media_type(content)
        return cls(hashlib.sha256(content).hexdigest(), len(content), picture)


@dataclass(frozen=True)
class File:
    name: str
    role: Role
    content: Content

    def __post_init__(self) -> None:
        if not is_name(self.name):
            raise ValueError(f"{self.name!r} is no name for a file.")


_LISTING = msgspec.json.Decoder(tuple[File, ...])


def pin(text: str, find: Callable[[str], Content | None], also: Iterable[str] = ()) -> str:
    """With the files that the text names, and those that it is to have `also`.

    What is missing or wrongly named is left out, and a judge then says so, with the line.
    """
    roles: dict[str, Role] = dict.fromkeys(also, "unused")
    for name in mentioned(text):
        if (content := find(name)) and content.picture:
            roles[name] = "picture"
    with suppress(Flaw):
        roles |= {entry.name: entry.role for entry in listed(text)}
    files = [File(name, roles[name], content) for name in sorted(roles) if (content := find(name))]
    # A text that seems to be pinned is pinned again, since only the last such line is believed.
    if files or _MARK in text:
        return f"{text}{_MARK}{msgspec.json.encode(files).decode()}"
    return text


def text_of(source: str) -> str:
    """What its author wrote."""
    return source.rpartition(_MARK)[0] if _MARK in source else source


def files_of(source: str, *roles: Role) -> tuple[File, ...]:
    """By default, all of them."""
    _, mark, rest = source.rpartition(_MARK)
    try:
        files = _LISTING.decode(rest.partition("\n")[0]) if mark else ()
    except msgspec.DecodeError as error:
        raise ProblemError(f"The list of files cannot be read: {error}") from None
    return tuple(file for file in files if file.role in roles) if roles else files


def require_room(files: Iterable[File]) -> None:
    """Raises unless one problem can have them all, and any system could hold them in a folder."""
    by_name: dict[str, File] = {}
    for file in files:
        if (other := by_name.setdefault(file.name.casefold(), file)) is not file:
            raise ProblemError(f"The names {other.name} and {file.name} differ only in capitals.")
    if len(by_name) > MAX_FILES:
        raise ProblemError(f"A problem can have {MAX_FILES} files, and this has {len(by_name)}.")
    if (size := sum(file.content.size for file in by_name.values())) > MAX_BYTES:
        raise ProblemError(
            f"A problem's files can come to {MAX_BYTES // 10**6} MB, and these come to "
            f"{-(-size // 10**6):,} MB."
        )
    for name, file in by_name.items():
        if any(other.startswith(f"{name}/") for other in by_name):
            raise ProblemError(f"{file.name} is the name of both a file and a folder.")
