"""Data frames, series and lists of text as plain data. Only those who have one need pandas."""

import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec import Struct

Cell = None | bool | int | float | str  # None is a missing value

_RAW = {"bool", "float32", "float64", "int8", "int16", "int32", "int64", "uint8"}


class Column(Struct):
    """Its cells are raw bytes if NumPy has its dtype."""

    name: Cell
    dtype: str
    cells: bytes | list[Cell]
    categories: list[Cell] = []
    ordered: bool = False

    @property
    def values(self) -> np.ndarray:
        if isinstance(self.cells, list):
            return np.array(self.cells, dtype=object)
        if self.dtype not in _RAW:
            raise ValueError("not a column")
        return np.frombuffer(self.cells, self.dtype)


class Table(Struct, tag=True):
    """`index` and `header` label the rows and the columns, with a Column for each level."""

    kind: Literal["frame", "series", "texts"]
    columns: list[Column]
    index: list[Column] = []
    header: list[Column] = []

    @property
    def rows(self) -> int:
        return len((self.index or self.columns)[0].values)

    @property
    def names(self) -> list[str]:
        """Of a frame's columns."""
        levels = zip(*(level.values.tolist() for level in self.header), strict=True)
        return [str(label if len(label) > 1 else label[0]) for label in levels]

    def checked(self) -> "Table":
        """Raises ValueError unless it is a table, since a student's process may send anything."""
        lengths = {len(column.values) for column in (*self.index, *self.columns)}
        width = len(self.names) if self.kind == "frame" else 1
        if len(lengths) != 1 or width != len(self.columns):
            raise ValueError("not a table")
        return self

    def rebuilt(self) -> Any:
        """What it was made from."""
        if self.kind == "texts":
            return np.array(self.columns[0].cells, dtype=self.columns[0].dtype)
        import pandas as pd

        index, columns = _index(self.index), list(map(_series, self.columns))
        if self.kind == "series":
            return columns[0].set_axis(index)
        frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(self.rows))
        return frame.set_axis(index).set_axis(_index(self.header), axis=1)


def is_from_pandas(value: object) -> bool:
    pd = sys.modules.get("pandas")
    return pd is not None and isinstance(
        value, pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    )


def is_text(items: Sequence[object]) -> bool:
    return bool(items) and all(isinstance(item, str) for item in items)


def texts(items: Sequence[str], dtype: str = "str") -> Table:
    return Table("texts", [Column(None, dtype, list(map(str, items)))])


def table_of(value: Any) -> Table:
    """Of anything that `is_from_pandas`."""
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        columns = [_column(series) for _, series in value.items()]
        return Table("frame", columns, _levels(value.index), _levels(value.columns))
    series = pd.Series(value)
    return Table("series", [_column(series)], _levels(series.index))


def _levels(index: Any) -> list[Column]:
    return [_column(index.get_level_values(level)) for level in range(index.nlevels)]


def _column(series: Any) -> Column:
    name, dtype = _cell(series.name), series.dtype
    if str(dtype) in _RAW:
        return Column(name, str(dtype), series.to_numpy().tobytes())
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    cells = [None if is_missing else _cell(value) for value, is_missing in pairs]
    if str(dtype) == "category":
        return Column(name, "category", cells, list(map(_cell, dtype.categories)), dtype.ordered)
    return Column(name, str(dtype), cells)


def _cell(value: object) -> Cell:
    """A date, or anything else that is no number, is known by its text."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return value if value is None or type(value) in (bool, int, float) else str(value)  # type: ignore[return-value]


def _series(column: Column) -> Any:
    import pandas as pd

    is_categorical = column.dtype == "category"
    dtype = (
        pd.CategoricalDtype(column.categories, column.ordered) if is_categorical else column.dtype
    )
    return pd.Series(column.values, dtype=dtype, name=column.name, copy=True)


def _index(levels: list[Column]) -> Any:
    import pandas as pd

    first, *others = map(_series, levels)
    return pd.MultiIndex.from_arrays([first, *others]) if others else pd.Index(first)
