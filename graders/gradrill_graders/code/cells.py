"""Divides what a student handed in into cells, be it a notebook, a file or pasted text."""

import re
from dataclasses import dataclass
from itertools import pairwise

import msgspec

from gradrill_graders.verdicts import Unreadable

MAX_CODE_CHARACTERS = 100_000

# Where editors and Jupyter's exporter start a cell in a plain file.
_MARKER = re.compile(r"# ?(%%( |$)|In ?\[[ \d*]*\]:)")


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

    def divided(self) -> list["Cell"]:
        """The cells that comments mark out within this one."""
        marks = [index for index, line in enumerate(self.lines) if _MARKER.match(line)]
        return [
            Cell(self.lines[mark + 1 : end], self.first + mark + 1, self.number)
            for mark, end in pairwise([-1, *marks, len(self.lines)])
        ]


def cells_of(answer: str) -> list[Cell]:
    sources = _sources(answer.removeprefix("\ufeff"))
    if sum(len(source) + 1 for _, source in sources) - 1 > MAX_CODE_CHARACTERS:
        raise Unreadable(f"The code is over the limit of {MAX_CODE_CHARACTERS:,} characters.")
    cells, first = [], 1
    for number, source in sources:
        if "\0" in source:
            raise Unreadable("This is not a text file: it contains NUL bytes.")
        cells.append(Cell(re.split(r"\r\n|\r|\n", source), first, number))
        first += len(cells[-1].lines)
    return cells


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
