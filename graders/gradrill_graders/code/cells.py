"""Divides what a student handed in into cells, be it a notebook, a file or pasted text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import msgspec

from gradrill_graders.verdicts import Unreadable

MAX_CODE_CHARACTERS = 100_000

# Where editors and Jupyter's exporter start a cell in a plain file.
_MARKER = re.compile(r"# ?(%%( |$)|In ?\[[ \d*]*\]:)")
_FILE = re.compile(r"^# %% file: *([^\W\d]\w*\.py)[ \t]*\r?$\n?", re.MULTILINE)


class StoredCell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class Notebook(msgspec.Struct):
    cells: list[StoredCell]


@dataclass(frozen=True)
class Cell:
    """`first` counts lines through all of the code, from 1. Only a notebook's have a `number`."""

    lines: list[str]
    first: int
    number: int | None = None
    file: str = ""  # if the answer has several

    def divided(self) -> list["Cell"]:
        """The cells that comments mark out within this one."""
        marks = [index for index, line in enumerate(self.lines) if _MARKER.match(line)]
        return [
            Cell(self.lines[mark + 1 : end], self.first + mark + 1, self.number)
            for mark, end in pairwise([-1, *marks, len(self.lines)])
        ]


def joined(files: Mapping[str, str]) -> str:
    """Several files as one text."""
    return "\n\n".join(f"# %% file: {name}\n{text.rstrip()}\n" for name, text in files.items())


def files_in(answer: str) -> dict[str, str]:
    """By name. What comes before the first file, or all of an ordinary answer, has none."""
    head, *pieces = _FILE.split(answer)
    files = {"": head} if head.strip() or not pieces else {}
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        files[name] = f"{files.get(name, '')}{text.rstrip()}\n"
    return files


def cells_of(answer: str) -> list[Cell]:
    sources = _sources(answer.removeprefix("\ufeff"))
    if sum(len(source) + 1 for _, source in sources) - 1 > MAX_CODE_CHARACTERS:
        raise Unreadable(f"The code is over the limit of {MAX_CODE_CHARACTERS:,} characters.")
    cells, first = [], 1
    for number, source in sources:
        if "\0" in source:
            raise Unreadable("This is not a text file: it contains NUL bytes.")
        whole = Cell(re.split(r"\r\n|\r|\n", source), first, number)
        cells += _by_file(whole) if not number and _FILE.search(source) else [whole]
        first += len(whole.lines)
    return cells


def _by_file(text: Cell) -> list[Cell]:
    marks = {i: found[1] for i, line in enumerate(text.lines) if (found := _FILE.match(line))}
    return [
        Cell(text.lines[mark + 1 : end] or [""], mark + 2, file=marks.get(mark, ""))
        for mark, end in pairwise([-1, *marks, len(text.lines)])
    ]


def _sources(answer: str) -> list[tuple[int | None, str]]:
    if not re.match(r'\s*\{\s*"', answer):
        return [(None, answer)]
    try:
        notebook = msgspec.json.decode(answer, type=Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unreadable(f"This looks like a notebook, but cannot be read: {error}") from None
    return [
        (number, "".join(cell.source))
        for number, cell in enumerate(notebook.cells, 1)
        if cell.cell_type == "code"
    ] or [(None, "")]
