"""Edits that put one way of working in the place of another, with which it is confused."""

import ast
from collections.abc import Iterator

from gradrill_graders.code.edits import kinds
from gradrill_graders.code.edits.sites import COMMON, NUMPY, PLAUSIBLE, RARE, Change, Site, called

# What works on each entry or on the diagonal, and what it may stand for in a whole matrix.
_OF_A_MATRIX = {
    "sqrt": ("linalg.cholesky",),
    "diag": ("linalg.eigvalsh",),
    "sum": ("trace", "linalg.norm"),
    "max": ("linalg.norm",),
    "trace": ("sum", "linalg.det"),
    "prod": ("linalg.det",),
}


def products(site: Site) -> Iterator[Change]:
    """Inner, outer and entrywise products, and a product where a system should be solved."""
    if site.sort in ("whole", "real"):
        return
    match site.node:
        case ast.BinOp(a, ast.Pow(), ast.Constant(2)):
            left = right = site.bracketed(a)
        case ast.BinOp(a, ast.Mult() | ast.MatMult(), b) | ast.Call(args=[a, b]):
            is_a_product = called(site.node) in ("", "dot", "outer", "matmul", "multiply", "inner")
            if not is_a_product or {site.sort_of(a), site.sort_of(b)} & {"whole", "real", "other"}:
                return
            left, right = site.bracketed(a), site.bracketed(b)
        case _:
            return
    others = (
        f"{NUMPY}.outer({left}, {right})",
        f"{NUMPY}.diag({left} * {right})",
        f"({left}.T @ {right})",
        f"({left} * {right}).sum(-1)",
    )
    yield from site.become(kinds.PRODUCT, PLAUSIBLE, *others)
    inverse = f"{NUMPY}.linalg.inv"
    solved = f"({inverse}({left}) @ {right})", f"({left} @ {inverse}({right}))"
    yield from site.become(kinds.MISSING_STEP, PLAUSIBLE, *solved)


def reductions(site: Site) -> Iterator[Change]:
    """A sum over the wrong count, one number for each, or a sum that belongs inside or outside."""
    text = site.text
    match site.node:
        case ast.BinOp(ast.Call(ast.Attribute(attr="sum") as method) as total, ast.Div()):
            mean = (
                text(method).removesuffix("sum") + "mean" + text(total).removeprefix(text(method))
            )
            yield from site.become(kinds.VARIABLE, PLAUSIBLE, mean)
        case ast.BinOp(ast.Call(f, [a], []), ast.Add() | ast.Mult() as sign, ast.Call(g, [b], [])):
            if text(f) == text(g):
                joined = f"{text(f)}({ast.unparse(ast.BinOp(a, sign, b))})"
                yield from site.become(kinds.BRACKETS, PLAUSIBLE, joined)
        case ast.Call(ast.Attribute(owner, "sum" | "mean" | "max"), [], []):
            picked = (f"{site.bracketed(owner)}[{name}]" for name in site.wholes[:6])
            yield from site.become(kinds.INDEX, PLAUSIBLE, *picked)
    match site.node:
        case ast.BinOp(a, ast.Add() | ast.Sub() as plus, ast.Call(function, [*rest, last], [])):
            given = ", ".join([*map(text, rest), ast.unparse(ast.BinOp(a, plus, last))])
            yield from site.become(kinds.BRACKETS, PLAUSIBLE, f"{text(function)}({given})")


def matrices(site: Site) -> Iterator[Change]:
    if not isinstance(node := site.node, ast.Call):
        return
    name, owner = called(node), getattr(node.func, "value", None)
    is_a_method = owner is not None and site.sort_of(owner) != "other"
    if subject := owner if is_a_method else next(iter(node.args), None):
        bare = [subject, *(subject.args[:1] if isinstance(subject, ast.Call) else ())]
        others = (f"{NUMPY}.{f}({site.text(a)})" for f in _OF_A_MATRIX.get(name, ()) for a in bare)
        yield from site.become(kinds.FUNCTION, PLAUSIBLE, *others)
    if name in ("reshape", "view") and subject:  # which never reorders entries
        for axes in ("0, 1", "1, 2", "-1, -2"):
            turned = f".swapaxes({axes})"
            yield from site.become(kinds.AXIS, PLAUSIBLE, f"§{turned}", node=subject)
            yield from site.become(kinds.AXIS, RARE, f"§{turned}")
        yield from site.become(kinds.AXIS, PLAUSIBLE, *_reshaped_then_turned(site, node))
    if isinstance(site.parent, ast.Assign):  # a start that should be from nothing
        yield from site.become(kinds.CONSTANT, PLAUSIBLE, "(0 * §)")


def _reshaped_then_turned(site: Site, node: ast.Call) -> Iterator[str]:
    sizes = list(map(site.text, node.args))
    for i in range(len(sizes) - 1):
        swapped = ", ".join([*sizes[:i], sizes[i + 1], sizes[i], *sizes[i + 2 :]])
        yield f"{site.text(node.func)}({swapped}).swapaxes({i}, {i + 1})"


def uncalled(site: Site) -> Iterator[Change]:
    if isinstance(site.node, ast.Attribute) and isinstance(site.parent, ast.Expr):
        yield from site.become(kinds.BRACKETS, COMMON, "§()")
