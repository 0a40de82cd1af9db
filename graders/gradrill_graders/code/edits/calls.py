"""Edits of a call: its function, its axis and its options."""

import ast
import re
from collections.abc import Iterator

from gradrill_graders.code.edits import kinds
from gradrill_graders.code.edits.sites import (
    BASIC,
    COMMON,
    NUMPY,
    PLAUSIBLE,
    Change,
    Site,
    called,
    is_axis,
)

_OPPOSITES = [{"sum", "mean"}, {"max", "min"}, {"argmax", "argmin"}, {"maximum", "minimum"}]
_EASILY_CONFUSED = """
    sum mean max prod, mean median, max min argmax, min argmin, max maximum, min minimum, amax amin,
    argmax argmin, maximum minimum, any all, std var, log log2 log10 log1p exp, exp expm1 exp2,
    sqrt square abs, sin cos, tanh tan sigmoid relu, relu leaky_relu gelu, floor ceil round,
    int round float, tril triu, zeros ones eye, zeros empty, zeros_like ones_like empty_like,
    eig eigh, inv pinv, sort argsort, dot outer multiply matmul inner, add subtract,
    hstack vstack concatenate stack column_stack, append extend, multiply divide, det slogdet,
    softmax log_softmax, diag trace, repeat tile, allclose array_equal, reshape transpose,
    view permute, flatten squeeze, size shape, triu_indices tril_indices,
    ReLU Tanh Sigmoid LeakyReLU Identity, MaxPool2d AvgPool2d, max_pool2d avg_pool2d,
    BatchNorm2d InstanceNorm2d, train eval, flip fliplr flipud, cov corrcoef,
    variance pvariance stdev pstdev, greater greater_equal less less_equal, maximum logaddexp add,
    sum cumsum, dot cross, eigvals eigvalsh svdvals, ravel diagonal
"""
_FAMILIES = [family.split() for family in _EASILY_CONFUSED.split(",")]
_ALONG_AN_AXIS = re.compile(
    "sum|mean|a?(rg)?(max|min)|std|var|prod|norm|(log_)?softmax|logsumexp|cat|concatenate|stack"
    "|cumsum|(arg)?sort|flip|any|all|median|squeeze|average|repeat"
)
_OPTIONS = {
    "var": ["ddof=1", "unbiased=False"],
    "std": ["ddof=1", "unbiased=False"],
    "cov": ["rowvar=False", "bias=True", "rowvar=False, bias=True"],
    "svd": ["full_matrices=False"],
    "tril": ["-1", "1"],
    "triu": ["-1", "1"],
    "bincount": ["minlength=2"],
    "cdist": ["'sqeuclidean'"],
    "pdist": ["'sqeuclidean'"],
    "cholesky": ["lower=True"],
    "solve_triangular": ["lower=True"],
    "allclose": ["rtol=0, atol=0"],
    "flatten": ["1"],
    "Conv2d": ["bias=False", "padding=1", "padding=2", "stride=2"],
    "Linear": ["bias=False"],
    "MaxPool2d": ["stride=1", "stride=2"],
}
_KINDS_OF_OPTION = {"dtype": kinds.NUMBER_TYPE} | dict.fromkeys(
    ["axis", "dim", "keepdim", "keepdims"], kinds.AXIS
)
_MAKERS = ["array", "asarray", "copy", "zeros_like", "ones_like", "empty_like", "full", "full_like"]


def functions(site: Site) -> Iterator[Change]:
    match site.node:
        case ast.Attribute(attr=old):
            pass
        case ast.Name(old) if getattr(site.parent, "func", None) is site.node:
            pass
        case _:
            return
    _, end = site.text.span(site.node)
    for new in dict.fromkeys(name for family in _FAMILIES if old in family for name in family):
        basic = {old, new} in _OPPOSITES and isinstance(site.node, ast.Attribute)
        yield Change(
            kinds.FUNCTION, BASIC if basic else COMMON, end - len(old), end, new, (old, new)
        )


def axes(site: Site) -> Iterator[Change]:
    if isinstance(site.node, ast.keyword) and is_axis(site.node):
        (start, end), old = site.text.span(site.node.value), site.text(site.node.value)
        for new in ("0", "1", "2", "-1", "-2", "None"):
            rank = BASIC if new == ("1" if old == "0" else "0") else COMMON
            yield Change(kinds.AXIS, rank, start, end, new, ("axis", old, new))
        for new in ("(0, 1)", "(1, 2)", "(2, 3)", "(0, 2, 3)"):
            yield Change(kinds.AXIS, PLAUSIBLE, start, end, new, ("axis", old, new))


def calls(site: Site) -> Iterator[Change]:
    if not isinstance(node := site.node, ast.Call):
        return
    name, function = called(node), site.text(node.func)
    given = [site.text(argument) for argument in (*node.args, *node.keywords)]
    named = {option.arg for option in node.keywords}

    def having(*more: str, without: int | None = None) -> str:
        kept = [text for place, text in enumerate(given) if place != without]
        return f"{function}({', '.join([*kept, *more])})"

    for place, argument in enumerate((*node.args, *node.keywords)):
        if place or isinstance(argument, ast.keyword):
            rank = (
                COMMON if isinstance(argument, ast.keyword) or name == "Sequential" else PLAUSIBLE
            )
            kind = _KINDS_OF_OPTION.get(getattr(argument, "arg", ""), kinds.OPTION)
            yield from site.become(kind, rank, having(without=place), habit=f"no {given[place]}")
    options = [(kinds.OPTION, COMMON, option) for option in _OPTIONS.get(name, ())]
    if name in _MAKERS and "dtype" not in named:
        options.append((kinds.NUMBER_TYPE, COMMON, "dtype=float"))
    if _ALONG_AN_AXIS.fullmatch(name):
        kept = [""] if named & {"keepdims", "keepdim"} else ["", ", keepdims=True"]
        if len(kept) > 1:
            options.append((kinds.AXIS, COMMON, "keepdims=True"))
        if not named & {"axis", "dim"}:
            options += [(kinds.AXIS, COMMON, f"axis={n}{k}") for n in (0, 1, -1) for k in kept]
    if name[:1].isupper():  # a layer, which may not have been told of a setting
        unset = (other for other in site.scope.parameters if other not in {*named, "self"})
        options += [(kinds.OPTION, PLAUSIBLE, f"{other}={other}") for other in unset]
    for kind, rank, option in options:
        yield from site.become(kind, rank, having(option), habit=option)
    yield from _unwrapped(site, node, name)


def _unwrapped(site: Site, node: ast.Call, name: str) -> Iterator[Change]:
    kind = kinds.NUMBER_TYPE if name in ("int", "round", "astype") else kinds.EXTRA_STEP
    inner = [*node.args[:2]]
    if isinstance(node.func, ast.Attribute) and site.sort_of(node.func.value) != "other":
        inner.append(node.func.value)
    for place, argument in enumerate(inner):
        if not isinstance(argument, ast.Constant | ast.Starred):
            yield from site.become(kind, COMMON, site.bracketed(argument), habit=f"bare {place}")
    match node.args:
        case [ast.Call(before, [first, *rest], options), *others] if not node.keywords:
            ours = "".join(f", {site.text(other)}" for other in others)
            theirs = "".join(f", {site.text(other)}" for other in (*rest, *options))
            new = f"{site.text(before)}({site.text(node.func)}({site.text(first)}{ours}){theirs})"
            yield from site.become(kinds.ORDER, COMMON, new)
    yield from site.become(kinds.BRACKETS, COMMON, *_method_moved(site, node))
    match name, node.args:
        case "log", [ast.BinOp(a, ast.Add(), b)]:
            for one, power in ((a, b), (b, a)):
                if isinstance(power, ast.Call) and called(power) == "exp" and power.args:
                    logs = f"{NUMPY}.log({site.text(one)}), {site.text(power.args[0])}"
                    new = f"{NUMPY}.logaddexp({logs})"
                    yield from site.become(kinds.OVERFLOW, COMMON, new)
        case "exp", [power]:
            shifts = (f"(§ - §.max(axis={axis}, keepdims=True))" for axis in (-1, 0))
            yield from site.become(kinds.OVERFLOW, COMMON, *shifts, node=power)
        case "sigmoid" | "expit", [value]:
            new = f"{site.text(node.func).removesuffix(name)}softmax({site.text(value)}, -1)"
            yield from site.become(kinds.FUNCTION, COMMON, new)
        case "log", [value]:
            yield from site.become(kinds.OVERFLOW, COMMON, "(§ + 1e-300)", node=value)
        case "sqrt", [value]:
            yield from site.become(kinds.OVERFLOW, PLAUSIBLE, f"{NUMPY}.maximum(§, 0)", node=value)


def _method_moved(site: Site, node: ast.Call) -> Iterator[str]:
    """The log of a sum becomes the sum of the logs, and the other way round."""

    def method(call: ast.Call) -> str:
        assert isinstance(call.func, ast.Attribute)
        given = ", ".join(map(site.text, (*call.args, *call.keywords)))
        return f".{call.func.attr}({given})"

    match node:
        case ast.Call(outer, [ast.Call(ast.Attribute(owner)) as inner], []):
            yield f"{site.text(outer)}({site.text(owner)}){method(inner)}"
        case ast.Call(outer, [ast.UnaryOp(ast.USub(), ast.Call(ast.Attribute(owner)) as inner)]):
            yield f"{site.text(outer)}(-{site.bracketed(owner)}){method(inner)}"
    match node.func:
        case ast.Attribute(ast.Call(function, [value], [])):
            yield f"{site.text(function)}({site.bracketed(value)}{method(node)})"
