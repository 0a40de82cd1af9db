"""Reads cells as top-level statements. A piece that cannot be read spoils no other."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gradrill_graders.code import magics
from gradrill_graders.code.cells import Cell
from gradrill_graders.code.messages import FILENAME
from gradrill_graders.code.names import Names, guessed_names, names_in
from gradrill_graders.verdicts import Unreadable

MAX_STATEMENTS = 2000
# Each error and each notebook command has the text round it read again.
_MAX_CHARACTERS_READ = 10_000_000
_COST_OF_A_COMMAND = 10  # IPython reads that much more slowly than Python does

_STARTS = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_PLAIN_FORMS = {"“": '"', "”": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "—": "-", "×": "*"}


@dataclass(frozen=True)
class Typo:
    """A syntax error."""

    line: int
    message: str


@dataclass(frozen=True, eq=False)
class Statement:
    """`code` is Python that starts on line `first`, unless there is a `typo` in it."""

    first: int
    last: int
    code: str
    names: Names
    tree: ast.stmt | None = None
    typo: Typo | None = None
    module: str = ""  # its file, if the answer has several


def statements_in(cells: list[Cell]) -> list[Statement]:
    reader, found = _Reader(), list[Statement]()
    try:
        with warnings.catch_warnings(action="ignore"):
            for cell in cells:
                read, module = _with_tails(reader.cell(cell)), cell.file.removesuffix(".py")
                found += (replace(one, module=module) for one in read) if module else read
    except (RecursionError, MemoryError):
        raise Unreadable("The code is nested too deeply for Python to read.") from None
    if len(found) > MAX_STATEMENTS:
        raise Unreadable(f"The code is over the limit of {MAX_STATEMENTS:,} top-level statements.")
    return found


def top_line(tree: ast.stmt) -> int:
    return min(node.lineno for node in (tree, *getattr(tree, "decorator_list", ())))


class _Reader:
    def __init__(self) -> None:
        self._left = _MAX_CHARACTERS_READ

    def cell(self, cell: Cell) -> Iterator[Statement]:
        """Plain Python is read as it stands, since there a line that starts with % is no magic."""
        if not isinstance(read := self._parse(cell.lines, cell.first), Typo):
            yield from read
            return
        for part in cell.divided():
            lines = magics.tidied(part.lines)
            magic = re.match(r"%%(\w+)", next(filter(str.strip, lines), ""))
            # In pasted text with no marks, nothing says where such a cell ends.
            has_end = cell.number or len(lines) < len(cell.lines)
            if magic and magic[1] not in magics.WRAPPERS and has_end:
                code = f"get_ipython().run_cell_magic({magic[1]!r})"
                yield Statement(part.first, part.first + len(lines) - 1, code, Names())
            else:
                yield from self._pieces(lines, part.first)

    def _pieces(self, lines: list[str], first: int) -> Iterator[Statement]:
        """Takes all that Python can read up to an error, then the piece at fault, and goes on."""
        while lines:
            starts = _starts(lines)
            end, errors = len(lines), list[Typo]()
            while end and isinstance(read := self._parse(lines[:end], first), Typo):
                errors.append(read)
                end = max(start for start in starts if start <= min(read.line - first, end - 1))
            if end:
                assert not isinstance(read, Typo)
                yield from read
            else:
                widest, end = (
                    next((start for start in starts if start > error.line - first), len(lines))
                    for error in (errors[0], errors[-1])
                )
                for stop in dict.fromkeys([widest, end]):
                    if not isinstance(read := self._with_commands(lines[:stop], first), Typo):
                        end = stop
                        break
                yield from [_broken(lines[:end], first, read)] if isinstance(read, Typo) else read
            lines, first = lines[end:], first + end

    def _with_commands(self, lines: list[str], first: int) -> list[Statement] | Typo:
        if commands := sum(bool(magics.COMMAND.search(line)) for line in lines):
            self._spend(_COST_OF_A_COMMAND * commands * sum(map(len, lines)))
            lines = magics.as_python(lines)
        return self._parse(lines, first)

    def _parse(self, lines: list[str], first: int) -> list[Statement] | Typo:
        text = "\n".join(lines)
        self._spend(len(text) + 10 * len(lines))
        try:
            trees = ast.parse(text, FILENAME).body
        except SyntaxError as error:
            offset = min(max(error.lineno or 1, 1), len(lines)) - 1
            return Typo(first + offset, _explain(error))
        encoded = text.encode().split(b"\n")  # Python counts columns in bytes
        return [found for tree in trees for found in self._statements(tree, encoded, first)]

    def _statements(self, tree: ast.stmt, lines: list[bytes], first: int) -> Iterator[Statement]:
        assert tree.end_lineno
        top = top_line(tree)
        place = first + top - 1, first + tree.end_lineno - 1
        match tree:
            case ast.Import([_, _, *_] as modules):  # one may be needed, and another missing
                for alone in (ast.Import([module]) for module in modules):
                    yield Statement(*place, ast.unparse(alone), names_in(alone), alone)
            case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))), texts)) if (
                python := _python_in_magic([getattr(text, "value", "") for text in texts])
            ):
                for inner in self.cell(Cell(python.split("\n"), place[0])):
                    yield replace(inner, first=place[0], last=place[1])
            case ast.Expr(ast.Constant(str())):  # prose
                pass
            case _:
                own = lines[top - 1 : tree.end_lineno]
                own[-1] = own[-1][: tree.end_col_offset]
                own[0] = own[0][tree.col_offset :]
                yield Statement(*place, b"\n".join(own).decode(), names_in(tree), tree)

    def _spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise Unreadable("There are too many syntax errors or notebook commands to read.")


def _python_in_magic(arguments: list[object]) -> str:
    match arguments:
        case ["pylab", *_]:
            return "from pylab import *"
        case ["time", str(text)]:
            return text
        case [str(name), _, str(text)] if name in magics.WRAPPERS:
            return text
    return ""


def _starts(lines: list[str]) -> list[int]:
    """The lines on which a top-level statement may start, to judge by their look."""
    starts, decorated = [0], False
    for index, line in enumerate(lines):
        if _STARTS.match(line):
            if index and not decorated:
                starts.append(index)
            decorated = line.startswith("@")
    return starts


def _broken(lines: list[str], first: int, typo: Typo) -> Statement:
    code = "\n".join(lines).rstrip()
    return Statement(first, first + code.count("\n"), code, guessed_names(code), typo=typo)


def _with_tails(statements: Iterator[Statement]) -> list[Statement]:
    """Gives a stray `return` back to the function above it, which a lost indent has cut short."""
    found: list[Statement] = []
    above = None
    for statement in statements:
        if statement.names.defines:
            above = None if statement.typo else len(found)
        elif statement.names.returns and above is not None:
            typo = statement.typo or Typo(statement.last, "'return' outside function.")
            statement = replace(found[above], last=statement.last, typo=typo)
            del found[above:]
            above = None
        found.append(statement)
    return found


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
    # Python would count these lines from the start of the piece that it was given.
    message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return message if message.endswith("?") else f"{message}."
