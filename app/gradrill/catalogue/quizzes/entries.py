"""What the reader of each format gives."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes.sources import Fetch
from gradrill.catalogue.quizzes.text import Texts


@dataclass(frozen=True)
class Body:
    statement: str
    answer: o.Answer
    marks: float = 1
    solution: str = ""
    hints: Sequence[str] = ()
    variants: Sequence[Mapping[str, str | float]] = ()
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """A question that has been found, and is still to be read."""

    name: str
    topic: str
    read: Callable[[Texts], Body]
    fetch: Fetch = lambda _: None
    line: int | None = None


@dataclass
class Listing:
    """The questions of a file, and what its author should know about the file as a whole."""

    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tags: int = 0  # in all that has been read of it


def last_folder(category: str) -> str:
    """Of a path such as $course$/top/Week 1. Moodle doubles a slash that is part of a name."""
    folders = (folder.replace("//", "/").strip() for folder in re.split("(?<!/)/(?!/)", category))
    named = [folder for folder in folders if not re.fullmatch(r"\$\w+\$|top|", folder)]
    return named[-1].removeprefix("Default for ") if named else ""
