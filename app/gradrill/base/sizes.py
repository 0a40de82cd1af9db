"""How much room rows take, as the database can tell without handing them over."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import JSON, ColumnElement, FromClause, Integer, String, func, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

MB = 10**6
ROW_BYTES = 1000  # for a row's numbers, its index entries and whatever is worked out from it


class _Bytes(FunctionElement[int]):
    type = Integer()
    inherit_cache = True


@compiles(_Bytes, "sqlite")
def _in_sqlite(element: _Bytes, compiler: SQLCompiler, **options: Any) -> str:
    return f"length(CAST({compiler.process(element.clauses, **options)} AS BLOB))"


@compiles(_Bytes, "postgresql")
def _in_postgresql(element: _Bytes, compiler: SQLCompiler, **options: Any) -> str:
    return f"octet_length(CAST({compiler.process(element.clauses, **options)} AS TEXT))"


def row_size(table: FromClause) -> ColumnElement[int]:
    """Of all its text and JSON, so that a column that is added later counts too."""
    size: ColumnElement[int] = literal(ROW_BYTES)
    for column in table.columns:
        if isinstance(getattr(column.type, "impl", column.type), JSON | String):
            size += func.coalesce(_Bytes(column), 0)
    return size


def total_size(table: FromClause) -> ColumnElement[int]:
    return func.coalesce(func.sum(row_size(table)), 0)


def batches(sized: Iterable[Sequence[Any]], most: int) -> list[list[Any]]:
    """The keys of these pairs of key and size, in runs that end once they come to `most`."""
    runs: list[list[Any]] = []
    total = most
    for key, size in sized:
        if total >= most:
            runs.append([])
            total = 0
        runs[-1].append(key)
        total += size
    return runs
