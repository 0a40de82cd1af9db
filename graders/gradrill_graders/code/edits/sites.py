"""The places in a program at which it can be edited, and what is known of each."""

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from gradrill_graders.code.messages import Sort
from gradrill_graders.verdicts import Diagnosis

# How far-fetched an edit is. The publishing check expects cases to catch each BASIC one, so a new
# edit must not be BASIC: authors could not have declared where it changes nothing.
BASIC, COMMON, PLAUSIBLE, RARE = range(4)
NUMPY = '__import__("numpy")'  # whatever the program calls it
_MAX_NAMES = 30
_MAX_FORMULAS = 60
_SHORT = 30  # characters


class Change(NamedTuple):
    """New text from one byte up to another. Those with the same `habit` may be made together."""

    kind: Diagnosis
    rank: int
    start: int
    end: int
    new: str
    habit: Hashable = None
    lines: tuple[int, ...] = ()  # to point to, if not the one on which it starts


class Text:
    """Edits are made in place, so that the rest reads, and is numbered, as it was written."""

    def __init__(self, source: str) -> None:
        self.bytes = source.encode()  # as the syntax tree counts columns
        self.starts = [0, 0, *accumulate(map(len, self.bytes.splitlines(keepends=True)))]

    def span(self, node: Any) -> tuple[int, int]:
        start = self.starts[node.lineno] + node.col_offset
        return start, self.starts[node.end_lineno] + node.end_col_offset

    def __call__(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.bytes[start:end].decode()


class Scope:
    """A function's own variables, with the line on which each is first set."""

    def __init__(self, tree: ast.AST, outer: "Scope | None" = None) -> None:
        self.set_on: dict[str, int] = dict(outer.set_on) if outer else {}
        self.reads: Counter[str] = outer.reads if outer else Counter()
        self.parameters: list[str] = []
        self.formulas: list[ast.expr] = []  # those that are short enough to be written twice
        self.read_on: dict[str, set[int]] = defaultdict(set)
        self.attributes: dict[str, None] = outer.attributes if outer else {}  # of `self`
        for node in ast.walk(tree):
            match node:
                case ast.arg(name):
                    self.parameters.append(name)
                    self.set_on[name] = 0
                case ast.Name(name, ast.Store()) | ast.MatchAs(name=str(name)):
                    self.set_on[name] = min(node.lineno, self.set_on.get(name, node.lineno))
                case ast.Name(name):
                    self.reads[name] += not outer
                    self.read_on[name].add(node.lineno)
                case ast.BinOp() | ast.Subscript() if _is_short(node):
                    self.formulas += [node] * (len(self.formulas) < _MAX_FORMULAS)
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    self.attributes[name] = None


@dataclass
class Site:
    node: ast.AST
    parent: ast.AST
    statement: ast.stmt
    scope: Scope
    text: Text
    sorts: Mapping[str, Sort]

    def become(
        self,
        kind: Diagnosis,
        rank: int,
        *templates: str,
        node: ast.AST | None = None,
        habit: str = "",
    ) -> Iterator[Change]:
        """In a template, § stands for what is there now."""
        start, end = self.text.span(node := node or self.node)
        old = self.text(node)
        if not isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript | ast.stmt):
            old = f"({old})"
        for template in templates:
            new = template.replace("§", old)
            yield Change(kind, rank, start, end, new, (habit or template, self._outline))

    def bracketed(self, node: ast.AST) -> str:
        return f"({self.text(node)})"

    @cached_property
    def names(self) -> list[str]:
        """The variables that may have a value here, the latest first."""
        line = getattr(self.statement, "end_lineno", 0)
        if isinstance(self.statement, ast.For | ast.While | ast.If):
            line = self.statement.lineno
        known = [n for n, at in self.scope.set_on.items() if at <= line and n not in ("_", "self")]
        return sorted(known, key=lambda name: -self.scope.set_on[name])[:_MAX_NAMES]

    @cached_property
    def wholes(self) -> list[str]:
        return [name for name in self.names if self.sorts.get(name) == "whole"]

    def next_use(self, start: int, end: int) -> tuple[int, ...]:
        """If these bytes are all that a variable is set to, the line on which it is next read."""
        match self.statement:
            case ast.Assign([ast.Name(name)], value):
                first, last = self.text.span(value)
                later = (n for n in self.scope.read_on[name] if n > (value.end_lineno or 0))
                return tuple(sorted(later)[:1]) if start <= first and end >= last else ()
        return ()

    def is_unused(self, name: str) -> bool:
        return not self.scope.reads[name]

    @cached_property
    def sort(self) -> Sort | None:
        return self.sort_of(self.node)

    def sort_of(self, node: ast.AST) -> Sort | None:
        """As far as the variables' values in a run show."""
        match node:
            case ast.Name(name):
                return self.sorts.get(name, None if name in self.scope.set_on else "other")
            case ast.Constant(value):
                sorts: dict[type, Sort] = {int: "whole", float: "real"}
                return sorts.get(type(value), "other")
            case ast.Call(ast.Name("len" | "int")) | ast.Attribute(attr="size" | "ndim"):
                return "whole"
            case ast.Subscript(value, index) if not isinstance(index, ast.Slice) and (
                self.sort_of(value) == "wholes"
            ):
                return "whole"
            case ast.Attribute(attr="shape"):
                return "wholes"
            case ast.UnaryOp(_, value) | ast.Attribute(value, "T"):
                return self.sort_of(value)
            case ast.BinOp(left, operator, right):
                both = {self.sort_of(left), self.sort_of(right)}
                if both <= {"whole", "real"}:
                    return "real" if "real" in both or isinstance(operator, ast.Div) else "whole"
                return "array" if "array" in both else None
            case ast.Tuple() | ast.Slice() | ast.Lambda() | ast.Dict() | ast.Starred():
                return "other"
            case ast.Call(ast.Name("range" | "zip" | "enumerate" | "super")):
                return "other"
        return None

    @cached_property
    def _outline(self) -> Hashable:
        """Alike for the two halves of a formula that is written once for each axis."""
        if isinstance(self.node, ast.Name | ast.Constant):
            return self.text(self.node), type(self.parent).__name__
        return tuple(map(type, ast.walk(self.node)))


def sites(source: str, sorts: Mapping[str, Sort]) -> Iterator[Site]:
    text, tree = Text(source), ast.parse(source)

    def visit(node: ast.AST, parent: ast.AST, statement: ast.stmt, scope: Scope) -> Iterator[Site]:
        if isinstance(node, ast.stmt):
            statement = node
        if isinstance(node, ast.FunctionDef):
            nested = isinstance(parent, ast.FunctionDef)
            whole, scope = scope, Scope(node, scope if nested else None)
            scope.attributes = whole.attributes
        if is_idle(node):
            return
        if hasattr(node, "lineno"):
            yield Site(node, parent, statement, scope, text, sorts)
        if isinstance(node, ast.Assert | ast.Raise) or is_axis(node):
            return
        for child in ast.iter_child_nodes(node):
            if child not in (getattr(node, "annotation", None), getattr(node, "returns", None)):
                yield from visit(child, node, statement, scope)

    everything = Scope(tree)
    for statement in tree.body:
        yield from visit(statement, tree, statement, everything)


def _is_short(node: ast.expr) -> bool:
    return node.lineno == node.end_lineno and (node.end_col_offset or 0) - node.col_offset <= _SHORT


def is_axis(node: ast.AST) -> bool:
    """An option such as `axis=-1`."""
    return (
        isinstance(node, ast.keyword)
        and node.arg in ("axis", "dim")
        and ast.unparse(node.value).lstrip("-").isdigit()
    )


def called(node: ast.AST) -> str:
    """The last word of the name of the function that this calls, if it is a call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def is_idle(node: ast.AST) -> bool:
    """It has no bearing on a result."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.JoinedStr() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(value):
            return called(value) == "print"
    return False
