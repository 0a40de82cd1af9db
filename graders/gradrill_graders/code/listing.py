"""What a student handed in, read as Python statements. Nothing in it is run here."""

import ast
from bisect import bisect_right
from difflib import SequenceMatcher
from functools import lru_cache

from gradrill_graders.code.cells import Cell, cells_of
from gradrill_graders.code.modules import in_import_order
from gradrill_graders.code.statements import Statement, Typo, statements_in, top_line
from gradrill_graders.verdicts import Unreadable


class Listing:
    """Its lines are counted from 1 through all the cells. Raises Unreadable past a limit."""

    def __init__(self, answer: str) -> None:
        self._cells = cells_of(answer)
        self.modules = [cell.file.removesuffix(".py") for cell in self._cells if cell.file]
        everything = in_import_order(statements_in(self._cells))
        self.main_guard = next(filter(_is_main_guard, everything), None)
        self.statements = [statement for statement in everything if not _is_main_guard(statement)]

    def place(self, line: int) -> str:
        """Where a line is in what was handed in: "line 4", "cell 2, line 1" or "a.py, line 3"."""
        cell, index = self._find(line)
        return f"{_named(cell)}line {index + 1}"

    def span(self, first: int, last: int) -> str:
        """Likewise for several lines."""
        (cell, top), (other, bottom) = self._find(first), self._find(last)
        if cell is not other:
            return f"{self.place(first)} to {self.place(last)}"
        if top == bottom:
            return self.place(first)
        return f"{_named(cell)}lines {top + 1} to {bottom + 1}"

    def text(self, line: int) -> str:
        cell, index = self._find(line)
        return cell.lines[index].strip()[:200]

    def typo(self, typo: Typo) -> str:
        return f"Syntax error on {self.place(typo.line)}: {typo.message}"

    def definition(self, name: str) -> tuple[str, int] | None:
        """The function or class whose name is most like this one, and its line."""
        lines = {
            node.name: statement.first + node.lineno - top_line(statement.tree)
            for statement in (*self.statements, self.main_guard)
            if statement and statement.tree
            for node in ast.walk(statement.tree)
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }

        def likeness(other: str) -> tuple[bool, float]:
            return other == name, SequenceMatcher(None, name.lower(), other.lower()[:100]).ratio()

        return max(lines.items(), key=lambda item: likeness(item[0]), default=None)

    def _find(self, line: int) -> tuple[Cell, int]:
        """The student's process may report any number as a line."""
        cell = self._cells[max(bisect_right(self._cells, line, key=lambda c: c.first) - 1, 0)]
        return cell, min(max(line - cell.first, 0), len(cell.lines) - 1)


@lru_cache(maxsize=512)
def imports_of(source: str) -> set[str]:
    """For an author's programs, which are asked about again and again."""
    try:
        return {name for found in Listing(source).statements for name in found.names.packages}
    except Unreadable:
        return set()


def _named(cell: Cell) -> str:
    return f"cell {cell.number}, " if cell.number else f"{cell.file}, " * bool(cell.file)


def _is_main_guard(statement: Statement) -> bool:
    match statement.tree:
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []
        ):
            return True
    return False
