"""Cells and files that a spreadsheet reads as they were meant."""

import csv
import io
from collections.abc import Iterable

from gradrill.base.printable import printable

BOM = "\ufeff"  # without which Excel garbles accents


def text_cell(text: str) -> str:
    """So that no formula runs."""
    text = printable(text.replace("\r\n", "\n")).strip()
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def number_cell(marks: float | None) -> str:
    return "" if marks is None else f"{round(marks, 4):.10g}"


def as_csv(rows: Iterable[Iterable[str]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()
