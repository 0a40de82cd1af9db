"""Programs that differ from a solution by one operator, axis, comparison, constant or reduction."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

MAX_MUTANTS = 200

_OPERATORS: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "/"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "/"),
    ast.MatMult: ("@", "*"),
    ast.Pow: ("**", "*"),
    ast.And: ("and", "or"),
    ast.Or: ("or", "and"),
    ast.Lt: ("<", "<=", ">"),
    ast.LtE: ("<=", "<", ">="),
    ast.Gt: (">", ">=", "<"),
    ast.GtE: (">=", ">", "<="),
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
}
_OPPOSITES = [("sum", "mean"), ("max", "min"), ("argmax", "argmin"), ("maximum", "minimum")]
_METHODS = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}

Edit = tuple[int, int, str]  # from one byte up to another, and the new text


@dataclass(frozen=True)
class Mutant:
    source: str
    before: str  # the line that was changed
    after: str


@lru_cache(maxsize=16)
def mutants(solution: str) -> list[Mutant]:
    text = _Text(solution)
    edits = sorted(set(text.edits(ast.parse(solution))))
    return [text.edited(*edit) for edit in edits[:: len(edits) // MAX_MUTANTS + 1]]


class _Text:
    """Edits are made in place, so that a mutant's line reads as its author wrote it."""

    def __init__(self, source: str) -> None:
        self._bytes = source.encode()  # as the syntax tree counts columns
        self._lines = [0, 0, *accumulate(map(len, self._bytes.splitlines(keepends=True)))]

    def edited(self, start: int, end: int, new: str) -> Mutant:
        changed = self._bytes[:start] + new.encode() + self._bytes[end:]
        line = self._bytes.count(b"\n", 0, start)
        before, after = (
            text.split(b"\n")[line].decode().strip() for text in (self._bytes, changed)
        )
        return Mutant(changed.decode(), before, after)

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.keyword("axis" | "dim", value) if ast.unparse(value).lstrip("-").isdigit():
                yield *self._span(value), "1" if ast.unparse(value) == "0" else "0"
                return
            case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
                yield from self._between(left, operator, right)
            case ast.BoolOp(connective, [left, right, *_]):
                yield from self._between(left, connective, right)
            case ast.Compare(first, comparisons, others):
                for comparison, pair in zip(comparisons, pairwise([first, *others]), strict=True):
                    yield from self._between(pair[0], comparison, pair[1])
            case ast.UnaryOp(ast.USub()):
                start, _ = self._span(node)
                yield start, start + 1, ""
            case ast.Constant(bool(flag)):
                yield *self._span(node), str(not flag)
            case ast.Constant(int(number)):
                yield *self._span(node), str(number + 1)
            case ast.Constant(float(real)):
                yield *self._span(node), str(2 * real or 1.0)
            case ast.Attribute(attr="T"):
                _, end = self._span(node)
                yield end - len(".T"), end, ""
            case ast.Attribute(attr=name) if name in _METHODS:
                _, end = self._span(node)
                yield end - len(name), end, _METHODS[name]
        for child in ast.iter_child_nodes(node):
            yield from self.edits(child)

    def _between(self, left: ast.expr, operator: ast.AST, right: ast.expr) -> Iterator[Edit]:
        old, *new = _OPERATORS.get(type(operator), ("",))
        start = self._bytes.find(old.encode(), self._span(left)[1], self._span(right)[0])
        return ((start, start + len(old), text) for text in new if start >= 0)

    def _span(self, node: ast.expr) -> tuple[int, int]:
        assert node.end_lineno
        assert node.end_col_offset
        start = self._lines[node.lineno] + node.col_offset
        return start, self._lines[node.end_lineno] + node.end_col_offset
