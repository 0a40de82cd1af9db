"""Turns what a student handed in, be it a file, a notebook or pasted cells, into Python."""

import ast
import re
import unicodedata
import warnings
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

import msgspec

from gradrill_graders.code.messages import FILENAME, PLOTTING
from gradrill_graders.verdicts import Unreadable

MAX_CODE_CHARACTERS = 100_000
_MAX_NOTICES = 10

_MAGIC = re.compile(
    r"(?P<indent>\s*)(?:(?P<name>%%?[A-Za-z]{2,})|!(?!=)|[\w.]+\?+\s*$)\s*(?P<rest>.*)"
)
_CELLS_OF_PYTHON = {"%%time", "%%timeit", "%%capture", "%%prun", "%%writefile", "%%python"}
_IMPORTERS = ("import_module", "__import__", "exec")
_PLAIN_FORMS = {"“": '"', "”": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "—": "-", "×": "*"}


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


@dataclass(frozen=True)
class _Line:
    text: str
    number: int
    cell: int | None

    @property
    def place(self) -> str:
        return f"cell {self.cell}, line {self.number}" if self.cell else f"line {self.number}"


class Script:
    """Raises Unreadable unless the code compiles. Nothing in it is run."""

    def __init__(self, answer: str) -> None:
        self._lines = _lines_of(answer.removeprefix("\ufeff"))
        self._skipped: list[_Line] = []
        self.code = "\n".join(line.text for line in self._lines)
        if "\0" in self.code:
            raise Unreadable("This is not a text file: it contains NUL bytes.")
        try:
            self._tree = self._parse()
        except Unreadable:
            # Only now, since in valid Python a line that starts with % or ! is no magic.
            self.code = self._without_magics()
            self._tree = self._parse()
        self.imports = _imports(self._tree, self.code)

    def place(self, line: int) -> str:
        """Where a line of `code` is in what was handed in: "line 4" or "cell 2, line 1"."""
        return self._line(line).place

    def text(self, line: int) -> str:
        return self._line(line).text.strip()[:200]

    def notices(self) -> tuple[str, ...]:
        notices = [
            f"Skipped the notebook command on {line.place}: {line.text.strip()[:60]}"
            for line in self._skipped[:_MAX_NOTICES]
        ]
        if len(self._skipped) > _MAX_NOTICES:
            notices.append(f"Skipped {len(self._skipped) - _MAX_NOTICES} more notebook commands.")
        if guard := next(filter(_is_main_guard, self._tree.body), None):
            place = self.place(guard.lineno)
            notices.append(f'The `if __name__ == "__main__"` block on {place} was not run.')
        if self.imports & PLOTTING:
            notices.append("Plotting does nothing here, so no figure was drawn.")
        if "google" in self.imports:
            notices.append("Colab's own tools do nothing here.")
        return tuple(notices)

    def definition(self, name: str) -> tuple[str, int] | None:
        """The function or class whose name is most like this one, and its line."""
        lines = {
            node.name: node.lineno
            for node in ast.walk(self._tree)
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }

        def likeness(other: str) -> tuple[bool, float]:
            return other == name, SequenceMatcher(None, name.lower(), other.lower()[:100]).ratio()

        return max(lines.items(), key=lambda item: likeness(item[0]), default=None)

    def _line(self, number: int) -> _Line:
        return self._lines[min(max(number, 1), len(self._lines)) - 1]

    def _parse(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(self.code, FILENAME, "exec", dont_inherit=True)
                return ast.parse(self.code)
        except SyntaxError as error:
            line = error.lineno or 1
            message = f"Syntax error on {self.place(line)}: {_explain(error)}"
            raise Unreadable(f"{message}\n    {self.text(line)}", line=line) from None
        except (RecursionError, MemoryError):
            raise Unreadable("The code is nested too deeply for Python to read.") from None

    def _without_magics(self) -> str:
        kept, foreign_cell = [], None
        for line in self._lines:
            magic = _MAGIC.fullmatch(line.text)
            if line.cell and line.cell == foreign_cell:
                kept.append("")
            elif not magic:
                kept.append(line.text)
            elif magic["name"] == "%time" and magic["rest"]:
                kept.append(magic["indent"] + magic["rest"])
            else:
                self._skipped.append(line)
                kept.append(magic["indent"] + "pass" if magic["indent"] else "")
                if (magic["name"] or "").startswith("%%") and magic["name"] not in _CELLS_OF_PYTHON:
                    foreign_cell = line.cell
        return "\n".join(kept)


@lru_cache(maxsize=512)
def imports_of(source: str) -> set[str]:
    """For an author's programs, which are asked about again and again."""
    try:
        return Script(source).imports
    except Unreadable:
        return set()


def _lines_of(answer: str) -> list[_Line]:
    cells: list[tuple[int | None, str]] = [(None, answer)]
    if re.match(r'\s*\{\s*"', answer):
        try:
            notebook = msgspec.json.decode(answer, type=_Notebook)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Unreadable(f"This looks like a notebook, but cannot be read: {error}") from None
        cells = [
            (number, "".join(cell.source))
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "code"
        ] or [(None, "")]
    if sum(len(text) + 1 for _, text in cells) - 1 > MAX_CODE_CHARACTERS:
        raise Unreadable(f"The code is over the limit of {MAX_CODE_CHARACTERS:,} characters.")
    return [
        _Line(text, number, cell)
        for cell, source in cells
        for number, text in enumerate(re.split(r"\r\n|\r|\n", source), 1)
    ]


def _explain(error: SyntaxError) -> str:
    if isinstance(error, TabError):
        return "the indentation mixes tab characters and spaces. Use one or the other throughout."
    if stray := re.search(r"invalid .*character.*U\+([0-9A-F]{4,6})", error.msg):
        character = chr(int(stray[1], 16))
        name = unicodedata.name(character, "control character").lower()
        shown = f" {character}" if character.isprintable() else ""
        plain = "an ordinary space" if character.isspace() else _PLAIN_FORMS.get(character)
        advice = f"Replace it with {plain}" if plain else "Delete or retype it."
        where = f"at column {error.offset}"
        return f"Python cannot read the {name}{shown} (U+{stray[1]}) {where}. {advice}"
    return error.msg if error.msg.endswith("?") else f"{error.msg}."


def _imports(tree: ast.Module, code: str) -> set[str]:
    names: set[str] = set()
    by_call = any(name in code for name in _IMPORTERS)
    for node in ast.walk(tree) if by_call else _statements(tree):
        match node:
            case ast.Import(aliases):
                names.update(alias.name for alias in aliases)
            case ast.ImportFrom(str(module)):
                names.add(module)
            case ast.Call(function, [ast.Constant(str(text)), *_]) if _may_import(function):
                names.update(re.findall(r"[\w.]+", text))
    return {name.partition(".")[0] for name in names}


def _statements(tree: ast.Module) -> list[ast.AST]:
    found: list[ast.AST] = [tree]
    for node in found:
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            found += getattr(node, block, ())
    return found


def _may_import(function: ast.expr) -> bool:
    name = getattr(function, "id", None) or getattr(function, "attr", None)
    return name in _IMPORTERS


def _is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False
