"""Edits of whole statements: one too many, one too few, or one in the wrong place."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from gradrill_graders.code.edits import kinds
from gradrill_graders.code.edits.sites import COMMON, NUMPY, PLAUSIBLE, RARE, Change, Site, called

_SIMPLE = ast.Assign | ast.AugAssign | ast.Expr | ast.Return | ast.Break | ast.Continue | ast.Assert
_BLOCKS = ast.For | ast.While | ast.If | ast.With


def statements(site: Site) -> Iterator[Change]:
    node, text = site.node, site.text
    if isinstance(node, _SIMPLE) and not isinstance(site.parent, ast.Module):
        blank = "pass" + "\n" * text(node).count("\n")
        yield from site.become(kinds.EXTRA_STEP, COMMON, blank)
    match node:
        case ast.AugAssign(target, operator, value):
            yield from site.become(kinds.OPERATOR, COMMON, f"{text(target)} = {text(value)}")
            apart = ast.unparse(ast.BinOp(target, operator, value))
            yield from site.become(kinds.COPY, COMMON, f"{text(target)} = {apart}", habit="apart")
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            new = (f"{text(target)} {sign}= ({text(value)})" for sign in "+-")
            yield from site.become(kinds.OPERATOR, COMMON, *new)
            if site.sort_of(target) == "array" and isinstance(target, ast.Name):
                fills = ("0", '-float("inf")')
                new = (f"§; {NUMPY}.fill_diagonal({target.id}, {fill})" for fill in fills)
                yield from site.become(kinds.MISSING_STEP, PLAUSIBLE, *new)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), method), arguments)):
            if method == "append" and arguments:
                new_text = f"{owner}.insert(0, {text(arguments[0])})"
                yield from site.become(kinds.INDEX, PLAUSIBLE, new_text, habit="insert")
        case ast.For(body=[first, *_] as body) if isinstance(first, _SIMPLE):
            for step in body:
                if isinstance(step, ast.Expr) and called(step.value) == "step":
                    start, _ = text.span(first)
                    reset = f"{text(step).partition('.step')[0]}.zero_grad(); "
                    lines = node.lineno, first.lineno, step.lineno
                    yield Change(kinds.MISSING_STEP, COMMON, start, start, reset, lines=lines)
        case ast.Break() | ast.Continue():
            yield from site.become(kinds.PLACE, COMMON, "break", "continue")
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call | ast.BinOp):  # thrown away
        owners = (n.id for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in site.names)
        yield from site.become(kinds.MISSING_STEP, COMMON, *(f"{name} = §" for name in owners))
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        yield from _conditions(site, node)


def _conditions(site: Site, node: ast.If | ast.IfExp | ast.While) -> Iterator[Change]:
    test = node.test
    tested = dict.fromkeys(n.id for n in ast.walk(test) if isinstance(n, ast.Name))
    counts = [name for name in tested if site.sorts.get(name) == "whole"]
    if isinstance(node, ast.While):
        _, end = site.text.span(node.body[-1])
        for name in counts:
            for sign in "+-":
                new = f"\n{' ' * node.body[-1].col_offset}{name} {sign}= 1"
                yield Change(kinds.MISSING_STEP, COMMON, end, end, new, lines=(node.lineno,))
        return
    yield from site.become(kinds.CONDITION, COMMON, "True", "False", "(not §)", node=test)
    for chosen in (counts, *([name] for name in counts)):
        bounds = "".join(f" and {name} >= 0" for name in chosen)
        yield from site.become(kinds.CONDITION, PLAUSIBLE, f"(§{bounds})", node=test)
    for name in site.scope.parameters:
        if site.sorts.get(name) == "whole":
            yield from site.become(kinds.CONDITION, RARE, f"(§ or {name} != 1)", node=test)


def places(site: Site) -> Iterator[Change]:
    """A statement changes places with the next, or crosses the edge of a block."""
    if not isinstance(site.node, ast.FunctionDef | _BLOCKS):
        return
    for body in (site.node.body, getattr(site.node, "orelse", [])):
        for index, (first, second) in enumerate(pairwise(body)):
            yield from _moved(site, COMMON, second, first.lineno, first, also=first)
            if index + 2 < len(body):
                yield from _moved(site, PLAUSIBLE, body[index + 2], first.lineno, first)
                yield from _moved(site, PLAUSIBLE, first, _after(body[index + 2]), first)
            if isinstance(first, _BLOCKS):
                yield from _moved(site, COMMON, second, second.lineno, first.body[-1])
            if isinstance(second, ast.For | ast.While):
                for earlier in body[max(index - 2, 0) : index + 1]:
                    yield from _moved(site, COMMON, earlier, second.body[0].lineno, second.body[0])
        for block in body:
            if isinstance(block, _BLOCKS) and len(block.body) > 1:
                yield from _moved(site, COMMON, block.body[-1], _after(block), block)
                for inner in block.body[:2]:
                    yield from _moved(site, COMMON, inner, block.lineno, block)


def _after(statement: ast.stmt) -> int:
    return (statement.end_lineno or statement.lineno) + 1


def _moved(
    site: Site, rank: int, moved: ast.stmt, to: int, beside: ast.stmt, also: ast.stmt | None = None
) -> Iterator[Change]:
    """Puts it before the line `to`, indented as `beside` is."""
    text, lines = site.text.bytes, site.text.starts
    start, end, target = lines[moved.lineno], lines[_after(moved)], lines[to]
    own = text[start:end].splitlines()
    if own[0][: moved.col_offset].strip() or start < target < end:  # it shares a line
        return
    indent = text[lines[beside.lineno] :][: beside.col_offset]
    new = b"".join(indent + line[moved.col_offset :] + b"\n" for line in own)
    if target <= start:
        start, new = target, new + text[target:start]
    else:
        end, new = target, text[end:target].removesuffix(b"\n") + b"\n" + new
    pointed = (also.lineno, moved.lineno) if also else (moved.lineno,)
    yield Change(kinds.PLACE, rank, start, end, new.decode(), lines=pointed)
