"""The rule of "no loops". The judge reads the answer for them, and its process watches it run.

Reading finds a loop that is written as one. Watching finds any other way in which the answer's own
lines come to be run again and again, such as recursion or `DataFrame.apply`.
"""

import ast
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from gradrill_graders.code.messages import FILENAME

_MOST_REPEATS = 30  # of one line in one call, as a helper may be used several times
_WRITTEN = ast.For | ast.AsyncFor | ast.While | ast.ListComp | ast.SetComp | ast.DictComp
# These loop over a function, which need not be the answer's own.
_BUILT_IN = {"map", "filter"}
_IN_LIBRARIES = {"apply_along_axis", "frompyfunc", "starmap", "vectorize"}


def loop_in(statements: Sequence[ast.stmt]) -> tuple[int, int] | None:
    """The place of the first statement that has a loop in a function, and the line in its tree."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    looping = (_BUILT_IN - set(map(_name_bound_by, nodes))) | {
        node.asname or node.name
        for node in nodes
        if isinstance(node, ast.alias) and node.name in _IN_LIBRARIES
    }
    for place, statement in enumerate(statements):
        if lines := list(_looping_lines(statement, looping)):
            return place, min(lines)
    return None


def _name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    return getattr(node, "arg", None) or getattr(node, "name", None)


def _looping_lines(statement: ast.stmt, looping: set[str]) -> Iterator[int]:
    """A loop outside any function only makes a constant, so it is let be."""
    waiting: list[tuple[ast.AST, bool]] = [(statement, False)]
    while waiting:
        node, is_inside = waiting.pop()
        if isinstance(node, ast.Attribute) and node.attr in _IN_LIBRARIES:
            yield node.lineno
        elif isinstance(node, ast.Name) and node.id in looping:
            yield from [node.lineno] * (is_inside or node.id not in _BUILT_IN)
        elif is_inside and isinstance(node, _WRITTEN | ast.GeneratorExp):
            yield node.lineno
        is_inside |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        waiting += ((child, is_inside) for child in ast.iter_child_nodes(node))


class Repeated(Exception):
    def __init__(self, lines: list[int]) -> None:
        self.lines = lines


@contextmanager
def watching(calls: int, own_names: dict[str, Any]) -> Iterator[None]:
    """Raises Repeated afterwards, where the answer cannot catch it."""
    runs = Counter[tuple[CodeType, int]]()

    def trace(frame: FrameType, event: str, _: object) -> Callable[..., Any] | None:
        if frame.f_code.co_filename != FILENAME and frame.f_globals is not own_names:
            return None
        runs[frame.f_code, frame.f_lineno] += event == "line"
        return trace

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
    for (code, line), count in runs.most_common(1):
        if count > _MOST_REPEATS * calls:
            raise Repeated([line] * (code.co_filename == FILENAME))
