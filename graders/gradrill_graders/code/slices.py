"""Where no edit mends a program: the few lines that only its wrong results depend on.

A result's slice is the code that it is worked out from, found by following its variables backwards.
Code in the slice of a result that is always right is taken to be right too.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gradrill_graders.code.edits.sites import called, is_idle
from gradrill_graders.code.nearness import arrays_in, right_outputs
from gradrill_graders.code.task import Code
from gradrill_graders.code.trying import Results
from gradrill_graders.reports import MAX_POINTERS, Pointer

_Piece = ast.expr | ast.stmt
_CHOICES = ("argmin", "argmax", "argsort", "sign")


class _Unclear(Exception):
    """The function does not write out its results one by one."""


def lines_of_wrong_results(code: Code, results: Results) -> list[Pointer]:
    if code.harness:
        return []
    execution = results.execution
    program = [
        node
        for statement in execution.loading.seconds
        if statement not in execution.loading.mishaps and not statement.typo
        for node in ast.parse("\n" * (statement.first - 1) + statement.code).body
    ]
    names: dict[bool, list[str]] = defaultdict(list)
    pieces: dict[bool, set[_Piece]] = defaultdict(set)
    try:
        for function, outputs in _rightness(code, results).items():
            for place, (name, is_right) in enumerate(outputs.items()):
                names[is_right].append(f"`{name if len(outputs) > 1 else function}`")
                pieces[is_right] |= _Slice(program, place, len(outputs), is_right).of(function)
    except _Unclear:
        return []
    # A bare name works nothing out.
    suspects = (piece for piece in pieces[False] - pieces[True] if not isinstance(piece, ast.Name))
    lines = sorted({n.lineno for s in suspects for n in ast.walk(s) if isinstance(n, ast.Name)})
    if not names[True] or len(lines) > MAX_POINTERS:
        return []
    lead = f"{names[True][0]} is right in every test, and {' and '.join(names[False])} "
    lead += f"{'are' if names[False][1:] else 'is'} not. Compare this line with the question."
    messages = [lead, *["Or the slip may be here."] * len(lines)]
    return [
        Pointer(line, execution.listing.place(line), "check-result", message)
        for line, message in zip(reversed(lines), messages, strict=False)
    ]


def _rightness(code: Code, results: Results) -> dict[str, dict[str, bool]]:
    """By function and output, whether it is right on every case."""
    found: dict[str, dict[str, bool]] = defaultdict(dict)
    for call, outcome in results.outcomes.items():
        right = set(call.outputs)
        if call in results.faults:
            right = right_outputs(call, arrays_in(call, outcome.result))
            if code.compare and len(call.outputs) > 1:
                raise _Unclear  # one that differs from ours need not be wrong
        for name in call.outputs:
            found[call.name][name] = found[call.name].get(name, True) and name in right
    return found


class _Slice:
    """Of the result at `place`, among `count`. If it is to `vouch` for code, that must show in it.

    A right choice, such as an `argmin`, says little of the numbers that it was made from.
    """

    def __init__(self, program: list[ast.stmt], place: int, count: int, vouch: bool) -> None:
        self._program, self._place, self._count, self._vouch = program, place, count, vouch
        self._pieces: set[_Piece] = set()

    def of(self, function: str) -> set[_Piece]:
        definitions = {s.name: s for s in self._program if isinstance(s, ast.FunctionDef)}
        if not (main := definitions.get(function)):
            raise _Unclear
        needed = self._behind(main.body, set()) - _parameters(main)
        for _ in range(2):  # a helper may be defined before or after its user
            needed |= self._behind([s for s in self._program if s is not main], needed)
        return self._pieces

    def _behind(self, body: Sequence[ast.stmt], needed: set[str]) -> set[str]:
        """The variables that are needed before these statements, given those needed after."""
        for statement in reversed(body):
            if not is_idle(statement) and not isinstance(statement, ast.Assert):
                needed = self._before(statement, needed)
        return needed

    def _before(self, statement: ast.stmt, needed: set[str]) -> set[str]:
        match statement:
            case ast.Return(ast.expr() as value) if self._count == 1:
                return needed | self._use(value)
            case ast.Return(ast.Tuple(items) | ast.List(items)) if len(items) == self._count:
                return needed | self._use(items[self._place])
            case ast.Return() | ast.Try() | ast.Match() | ast.ClassDef():
                raise _Unclear
            case ast.If(head, body, otherwise):
                needed = self._behind(body, needed) | self._behind(otherwise, needed)
                return needed | self._use_if_entered(statement, head)
            case ast.For(iter=head, body=body) | ast.While(test=head, body=body):
                while (more := needed | self._behind(body, needed)) != needed:
                    needed = more
                needed = needed | self._use_if_entered(statement, head)
                return needed | self._behind(body, needed)
            case ast.With(body=body):
                return self._behind(body, needed)
            case ast.Break() | ast.Continue():
                self._pieces.add(statement)
            case ast.FunctionDef(name) if name in needed:
                return needed | self._helper(statement)
            case ast.Assign([target], value):
                used = [pair for pair in _pairs(target, value) if _written(pair[0]) & needed]
                replaced = {one.id for one, _ in used if isinstance(one, ast.Name)}
                indices = (_names(one) for one, _ in used if not isinstance(one, ast.Name))
                return (needed - replaced).union(*indices, *(self._use(new) for _, new in used))
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr():
                if _written(statement) & needed:
                    return needed | self._use(statement)
        return needed

    def _helper(self, function: ast.FunctionDef) -> set[str]:
        """Only one of several results may have been used, so then none is vouched for."""
        inside = [node for statement in function.body for node in ast.walk(statement)]
        returned = (node.value for node in inside if isinstance(node, ast.Return))
        if self._vouch and any(isinstance(value, ast.Tuple) for value in returned):
            return set()
        for node in inside:
            if isinstance(node, ast.stmt) and not is_idle(node):
                self._pieces.add(getattr(node, "iter", None) or getattr(node, "test", node))
        return _names(function) - _parameters(function)

    def _use_if_entered(self, block: ast.stmt, head: ast.expr) -> set[str]:
        return set() if self._pieces.isdisjoint(ast.walk(block)) else self._use(head)

    def _use(self, piece: _Piece) -> set[str]:
        self._pieces.add(piece)
        return _names(piece, through_choices=not self._vouch)


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            yield from zip(targets, values, strict=True)
        case _:
            yield target, value


def _written(node: ast.AST) -> set[str]:
    """The variables that a target or a statement may change."""
    match node:
        case ast.Name(name):
            return {name}
        case ast.Tuple(parts) | ast.List(parts) | ast.Assign(parts):
            return set().union(*map(_written, parts))
        case ast.AugAssign(inner) | ast.AnnAssign(inner) | ast.Starred(inner):
            return _written(inner)
        case ast.Subscript(inner) | ast.Attribute(inner):
            return _written(inner)
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "insert"))):
            return _written(owner)
    return _names(node)


def _parameters(function: ast.FunctionDef) -> set[str]:
    return {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}


def _names(node: ast.AST, *, through_choices: bool = True) -> set[str]:
    if not through_choices and (isinstance(node, ast.Compare) or called(node) in _CHOICES):
        return set()
    inner = (_names(child, through_choices=through_choices) for child in ast.iter_child_nodes(node))
    return {node.id} if isinstance(node, ast.Name) else set().union(*inner)
