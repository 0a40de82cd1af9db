"""Reads a table as a matrix of numbers, so that it is compared and diagnosed as arrays are.

The matrix has a column for each level of the index, and then one for each of the table's. A text
is numbered, and a missing value is NaN. An index that merely counts the rows is left out.
"""

from collections import Counter
from typing import Any

import numpy as np

from gradrill_graders.code.tables import Cell, Column, Table
from gradrill_graders.code.values import Plain

_CALLED = {"frame": "a data frame", "series": "a series", "texts": "a list of text"}


class Malformed(Exception):
    """A result that is not of the form that was asked for."""


class Layout:
    """That of the table which is expected."""

    def __init__(self, expected: Table) -> None:
        self._table = expected
        is_counted = all(np.array_equal(c.values, range(expected.rows)) for c in expected.index)
        self._index = [] if is_counted else expected.index
        self._columns = [*self._index, *expected.columns]
        self._is_text = list(map(_has_text, self._columns))
        self._words: dict[Cell, int] = {}
        self.expected = self.read(expected, "")

    def read(self, result: Plain, name: str) -> np.ndarray:
        """Columns are found by their names, in any order."""
        kind = self._table.kind
        if isinstance(result, np.ndarray) and result.ndim == 1 and result.dtype.kind != "c":
            result = Table("series", [Column(None, str(result.dtype), result.tolist())])
        if not isinstance(result, Table) or (result.kind == "frame") != (kind == "frame"):
            raise Malformed(f"Expected {_CALLED[kind]} as {name}, but got {_described(result)}.")
        if self._index and len(result.index) != len(self._index):
            labels = ", ".join(repr(level.values.tolist()[0]) for level in self._index)
            raise Malformed(f"Expected an index on {name}, in which the first row is {labels}.")
        columns = [*result.index[: len(self._index)], *self._in_order(result, name)]
        numbers = [self._numbers(column, place, name) for place, column in enumerate(columns)]
        return np.array(numbers, dtype=float).reshape(len(columns), result.rows).T

    def rebuilt(self, matrix: np.ndarray) -> Any:
        """As a data frame, a series or an array of text, for an author's code or a reader."""
        columns = [self._column(numbers, place) for place, numbers in enumerate(matrix.T)]
        counted = Column(None, "int64", np.arange(len(matrix), dtype="int64").tobytes())
        index, data = columns[: len(self._index)] or [counted], columns[len(self._index) :]
        return Table(self._table.kind, data, index, self._table.header).rebuilt()

    def gap(self, name: str, actual: np.ndarray) -> str | None:
        """Why the values cannot be compared at all, if they cannot."""
        if len(actual) != (rows := len(self.expected)):
            return f"The number of rows in {name} should be {rows}, but is {len(actual)}."
        allowed = ~np.isfinite(self.expected).all(axis=0)
        for row, place in np.argwhere(~np.isfinite(actual) & ~allowed)[:1]:
            return self._mismatch(name, actual, row, place)
        return None

    def difference(self, name: str, actual: np.ndarray, tolerance: float) -> str | None:
        """Each column of reals has the tolerance of its own scale. Any other must be exact."""
        for place, (ours, theirs) in enumerate(zip(self.expected.T, actual.T, strict=True)):
            is_real = not self._is_text[place] and not self._is_whole(place)
            room = is_real * tolerance * np.abs(ours[np.isfinite(ours)]).max(initial=0)
            for row in np.flatnonzero(~np.isclose(theirs, ours, 0, room, equal_nan=True))[:1]:
                return self._mismatch(name, actual, row, place)
        return None

    def _is_whole(self, place: int) -> bool:
        return self._columns[place].dtype.lower().startswith(("int", "uint", "bool"))

    def _mismatch(self, name: str, actual: np.ndarray, row: int, place: int) -> str:
        wanted, got = (self._shown(matrix[row, place], place) for matrix in (self.expected, actual))
        return f"Row {row} of {self._place(name, place)} should be {wanted}, but is {got}."

    def _place(self, name: str, place: int) -> str:
        if place < len(self._index):
            return f"the index of {name}"
        names = self._table.names
        return f"column {names[place - len(self._index)]!r} of {name}" if names else name

    def _shown(self, number: float, place: int) -> str:
        if np.isnan(number):
            return "missing"
        return repr([*self._words][int(number)])[:100] if self._is_text[place] else f"{number:.7g}"

    def _in_order(self, result: Table, name: str) -> list[Column]:
        wanted, given = self._table.names, result.names
        if wanted == given or self._table.kind != "frame":
            return result.columns
        if Counter(wanted) != Counter(given) or len(set(given)) < len(given):
            raise Malformed(f"The columns of {name} should be {wanted}, but are {given!s:.500}.")
        columns = dict(zip(given, result.columns, strict=True))
        return [columns[label] for label in wanted]

    def _numbers(self, column: Column, place: int, name: str) -> np.ndarray:
        if self._is_text[place]:
            words, cells = self._words, column.values.tolist()
            known = (
                None if c is None or c != c else words.setdefault(c, len(words)) for c in cells
            )
            return np.array(list(known), dtype=float)
        return numbers_in(column, self._place(name, place))

    def _column(self, numbers: np.ndarray, place: int) -> Column:
        name = self._columns[place].name
        if self._is_text[place]:
            words = list(self._words)
            return Column(name, "object", [None if np.isnan(n) else words[int(n)] for n in numbers])
        dtype = "int64" if self._is_whole(place) and (numbers % 1 == 0).all() else "float64"
        return Column(name, dtype, numbers.astype(dtype).tobytes())


def values_of(table: Table, name: str) -> np.ndarray:
    """Where an array is expected, a table counts by its values alone."""
    columns = [numbers_in(column, name) for column in table.columns]
    return np.array(columns).T if table.kind == "frame" else columns[0]


def numbers_in(column: Column, name: str) -> np.ndarray:
    if _has_text(column):
        raise Malformed(f"Expected numbers in {name}, but got a value of type str.")
    try:
        return column.values.astype(float)
    except OverflowError:
        raise Malformed(f"There is a number in {name} that is too large.") from None


def _has_text(column: Column) -> bool:
    return isinstance(column.cells, list) and any(isinstance(cell, str) for cell in column.cells)


def _described(result: Plain) -> str:
    match result:
        case Table():
            return _CALLED[result.kind]
        case np.ndarray():
            return f"an array of shape {result.shape}"
        case tuple():
            return f"{len(result)} separate results"
    return result.description if result else "None"
