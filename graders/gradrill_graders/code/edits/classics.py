"""Mistakes that are made in problem after problem, each with a message of its own.

They are edits of a right program, so they name a mistake but cannot mend one. A message must hold
wherever its pattern occurs, whatever the problem is about.
"""

import ast
from collections.abc import Iterator

from gradrill_graders.code.edits.sites import COMMON, NUMPY, Change, Site, called
from gradrill_graders.verdicts import Diagnosis

_MESSAGES = {
    "activation-lost": "A step that is not linear, such as tanh or max(x, 0), was left out.",
    "all-pairs": "There is a product for every pair of rows. Only each row's own is wanted.",
    "diagonal-only": "Only a matrix's diagonal was used. The entries off it count too.",
    "distance-unsquared": "A length, as `np.linalg.norm` gives it, was used for its square.",
    "halves-added": "Two arrays were added, where they should go end to end.",
    "input-mutated": "An argument was changed. `-=` and its like work in place, so copy it first.",
    "jitter-added": "Something small was added to a diagonal. No constant is small at every scale.",
    "labels-index-columns": "`[:, y]` takes every label's column from every row. Pair each row "
    "with its own label.",
    "masked-with-zero": "Masked scores were set to 0. That still earns weight, as exp(0) = 1. "
    "Use −∞.",
    "matrix-power": "A matrix was multiplied by itself. The power applies to each entry.",
    "maximum-from-zero": "Negative numbers give too large a maximum. Start a running maximum from "
    "`-np.inf` or from the first entry, not from a guess such as 0.",
    "missing-identity": "A number was added to every entry of a matrix. It belongs on the diagonal "
    "alone.",
    "momentum-reversed": "The two weights of an average, m and 1 − m, are the wrong way round.",
    "n-minus-one": "You divided by n − 1, as the unbiased variance does. This one divides by n.",
    "ratio-inverted": "The ratio of two of the arguments is upside down.",
    "reshape-without-transpose": "`reshape` never reorders entries, so on its own it mixes up the "
    "axes. They need swapping as well.",
    "self-included": "A matrix's diagonal, which pairs each point with itself, was not removed.",
    "uncentred": "The data were not centred. Subtract their mean before you go on.",
}
# Right programs that these are made to go wrong only where a number leaves a float's range.
_HAZARDS = {
    "determinant-underflow": "Your code goes wrong where a determinant is too small or too large "
    "for a float. Find its logarithm directly, with `slogdet` or from a Cholesky factor.",
    "overflow": "Your code is right until the numbers get large, where `exp` overflows or gives "
    "zero. Subtract each row's own maximum before you exponentiate. If you mask, do that first, "
    "with −∞.",
    "underflow": "Your code goes wrong at the extremes, where a number underflows to 0 or "
    "overflows before its logarithm is taken. Work with logarithms throughout.",
}
_ACTIVATIONS = ("tanh", "relu", "sigmoid", "expit")
_GUESSES = (0, -1, -100, -999)
_JITTERS = (1e-6, 1e-8, 1e-9)


def classics(site: Site) -> Iterator[Change]:
    for made in (_of_statistics, _of_matrices, _of_arrays, _of_networks):
        for id, node, *texts in made(site):
            yield from site.become(Diagnosis(id, _MESSAGES[id]), COMMON, *texts, node=node)


def hazards(site: Site) -> Iterator[Change]:
    """Programs with one of these break in ways of their own, but on the same cases."""
    for id, node, *texts in _of_range(site):
        yield from site.become(Diagnosis(id, _HAZARDS[id]), COMMON, *texts, node=node)


# A mistake's id, the code that it replaces, and each way of making it.
_Made = Iterator[tuple[str, ast.AST, *tuple[str, ...]]]


def _of_statistics(site: Site) -> _Made:
    text, node = site.bracketed, site.node
    match node:
        case ast.BinOp(data, ast.Sub(), centre) if _is_mean_of(site, centre, data):
            yield "uncentred", node, text(data)
        case ast.BinOp(ast.BinOp(ast.Attribute(a, "T"), ast.MatMult(), b), ast.Div(), n):
            if text(a) == text(b):
                identity = f"{NUMPY}.eye({text(b)}.shape[1])"
                yield "n-minus-one", n, "(§ - 1)"
                yield "diagonal-only", node, f"(§ * {identity})", f"{NUMPY}.diag(§)"
                yield "jitter-added", node, *(f"(§ + {size} * {identity})" for size in _JITTERS)
        case ast.Call(ast.Attribute(attr="var" | "std")) if "ddof" not in text(node):
            yield "n-minus-one", node, _with_option(site, node, "ddof=1")
        case ast.BinOp(ast.Name(a), ast.Div(), ast.Name(b)) if {a, b} <= {*site.scope.parameters}:
            yield "ratio-inverted", node, f"({b} / {a})"
        case ast.BinOp(
            ast.BinOp(ast.BinOp(ast.Constant(1), ast.Sub(), m) as rest, ast.Mult(), old),
            ast.Add(),
            ast.BinOp(weight, ast.Mult(), new),
        ) if text(m) == text(weight):
            swapped = f"({text(m)} * {text(old)} + {text(rest)} * {text(new)})"
            yield "momentum-reversed", node, swapped


def _of_matrices(site: Site) -> _Made:
    text, node = site.bracketed, site.node
    match node:
        case ast.BinOp(size, ast.Mult(), identity) if called(identity) in ("eye", "identity"):
            yield "missing-identity", node, text(size)
        case ast.BinOp(matrix, ast.Pow(), power) if "@" in text(matrix):
            yield (
                "matrix-power",
                node,
                f"{NUMPY}.linalg.matrix_power({text(matrix)}, {text(power)})",
            )
        case ast.Call(args=[matrix, *_]) if called(node) in ("solve", "inv", "det", "slogdet"):
            yield "diagonal-only", matrix, f"{NUMPY}.diag({NUMPY}.diag(§))"
        case ast.Call() if called(node) == "fill_diagonal":
            yield "self-included", node, "None"
    match _summed_along_an_axis(node):
        case ast.BinOp(_, ast.Pow(), ast.Constant(2)):
            yield "distance-unsquared", node, "(§ ** 0.5)"
        case ast.BinOp(ast.Name(a), ast.Mult(), ast.Name(b)):
            yield "all-pairs", node, f"({a} @ {b}.T)"


def _of_arrays(site: Site) -> _Made:
    text, node = site.text, site.node
    match node:
        case ast.Call(ast.Attribute(ast.Name(name), "copy")) if name in site.scope.parameters:
            yield "input-mutated", node, name
        case ast.Subscript(_, ast.Tuple([rows, ast.Name()])) if called(rows) == "arange":
            yield "labels-index-columns", rows, ":"
        case ast.Call(args=[ast.List([a, b]), *_]) if called(node) in ("concatenate", "hstack"):
            yield "halves-added", node, f"({site.bracketed(a)} + {site.bracketed(b)})"
        case ast.Call(ast.Attribute(attr="max")) if not _has_powers(site):  # or it is only a shift
            starts = (_with_option(site, node, f"initial={guess}") for guess in _GUESSES)
            yield "maximum-from-zero", node, *starts
        case ast.Call(ast.Attribute(ast.Call(reshape, [a, b, c]), "swapaxes")) if getattr(
            reshape, "attr", ""
        ) == "reshape" and text(node).endswith("(0, 1)"):
            unordered = f"{text(reshape)}({text(b)}, {text(a)}, {text(c)})"
            yield "reshape-without-transpose", node, unordered
        case ast.Attribute(ast.Call(ast.Attribute(array, "swapaxes" | "transpose")), "reshape"):
            yield "reshape-without-transpose", node.value, site.bracketed(array)


def _of_networks(site: Site) -> _Made:
    text, node = site.bracketed, site.node
    match node:
        case ast.Call(args=[value]) if called(node) in _ACTIVATIONS:
            yield "activation-lost", node, text(value)
        case ast.Call(args=[value, ast.Constant(0)]) if called(node) == "maximum":
            yield "activation-lost", node, text(value)
        case ast.Call(args=[_, _, ast.UnaryOp(ast.USub(), ast.Attribute(attr="inf")) as masked]):
            if called(node) == "where" and _has_powers(site):
                yield "masked-with-zero", masked, "0"


def _of_range(site: Site) -> _Made:
    text, node = site.bracketed, site.node
    match node:
        case ast.BinOp(scores, ast.Sub(), most) if called(most) == "max" and _has_powers(site):
            yield "overflow", node, text(scores)
        case ast.Call(args=[matrix]) if called(node) == "slogdet":
            determinant = f"{NUMPY}.linalg.det{text(matrix)}"
            yield "determinant-underflow", node, f"(1, {NUMPY}.log({determinant}))"
        case ast.Return(ast.BinOp() as value) if "log(" in text(value):
            yield "underflow", value, f"{NUMPY}.log({NUMPY}.exp(§))"


def _has_powers(site: Site) -> bool:
    return b"exp(" in site.text.bytes


def _is_mean_of(site: Site, centre: ast.expr, data: ast.expr) -> bool:
    """It is worked out here, or was given a name."""
    mean = f"{site.text(data)}.mean("
    return site.text(centre).startswith(mean) or f" {site.text(centre)} = {mean}" in (
        site.text.bytes.decode()
    )


def _summed_along_an_axis(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Call(ast.Attribute(owner, "sum"), given, [ast.keyword("axis"), *_]):
            return given[0] if given else owner
    return None


def _with_option(site: Site, call: ast.Call, option: str) -> str:
    given = [*map(site.text, (*call.args, *call.keywords)), option]
    return f"{site.text(call.func)}({', '.join(given)})"
