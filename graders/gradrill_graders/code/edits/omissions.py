"""Edits that give a value what was left out of it: a sign, a factor, a term or a step."""

import ast
from collections.abc import Iterator

from gradrill_graders.code.edits import kinds
from gradrill_graders.code.edits.formulas import is_read, sizes
from gradrill_graders.code.edits.sites import COMMON, NUMPY, PLAUSIBLE, RARE, Change, Site, called

_VALUES = ast.Name | ast.BinOp | ast.Call | ast.Subscript | ast.Attribute | ast.UnaryOp
_STEPS = ("(§ ** 0.5)", "(§ ** 2)", "(1 / §)", f"{NUMPY}.log(§)", f"{NUMPY}.exp(§)")
_ARRAY_STEPS = (
    "§.clip(0)",
    "abs(§)",
    "§.sum()",
    "§.mean()",
    "§.sum(0)",
    "§.sum(-1)",
    f"{NUMPY}.tanh(§)",
    f"{NUMPY}.diag(§)",
    f"{NUMPY}.linalg.inv(§)",
    f"(§ * {NUMPY}.eye(len(§)))",
    "(§ - §.mean(0))",
    "(§ / §.sum())",
    "(§ / §.sum(axis=-1, keepdims=True))",
    "(§ + §.T)",
)


def omissions(site: Site) -> Iterator[Change]:
    node, parent = site.node, site.parent
    if isinstance(node, ast.Compare) and isinstance(parent, ast.Assign | ast.Call | ast.Subscript):
        yield from site.become(kinds.TRANSPOSE, PLAUSIBLE, "§.T")
    if called(parent) == "Sequential" and isinstance(node, ast.Call):
        activated = '§, __import__("torch").nn.ReLU()'
        yield from site.become(kinds.MISSING_STEP, COMMON, activated)
        return
    if not isinstance(node, _VALUES) or not is_read(site) or isinstance(parent, ast.Expr):
        return
    if getattr(parent, "func", None) is node or getattr(parent, "attr", "") in ("shape", "T"):
        return
    if isinstance(parent, ast.For | ast.comprehension):
        yield from site.become(kinds.INDEX, COMMON, "list(§)[::-1]")
    if site.sort in ("other", "function", "wholes") or _is_in_a_library(site, node):
        return
    # A slip is likelier in all that a statement works out than in some part of it.
    is_whole = isinstance(parent, ast.stmt) or (
        isinstance(parent, ast.Tuple) and getattr(site.statement, "value", None) is parent
    )
    near = PLAUSIBLE if is_whole or site.sort in ("whole", "real") else RARE
    yield from site.become(kinds.SIGN, COMMON if is_whole else PLAUSIBLE, "(-§)")
    yield from site.become(kinds.MISSING_TERM, PLAUSIBLE, "(2 * §)")
    if site.sort == "whole":
        yield from site.become(kinds.COUNT, COMMON, "(§ + 1)", "(§ - 1)")
        yield from site.become(kinds.MISSING_TERM, PLAUSIBLE, "(§ // 2)")
        yield from site.become(kinds.MISSING_STEP, PLAUSIBLE, *_STEPS[:2])
    else:
        yield from site.become(kinds.MISSING_TERM, near, "(§ / 2)", "(1 - §)", "(§ + 1)", "(§ - 1)")
        yield from site.become(kinds.MISSING_STEP, PLAUSIBLE, *_STEPS[:2])
        yield from site.become(kinds.MISSING_STEP, near, *_STEPS[2:])
        yield from site.become(kinds.MISSING_TERM, near, *(f"(§ / {n})" for n in sizes(site)[:2]))
    if site.sort == "real":
        yield from site.become(kinds.NUMBER_TYPE, PLAUSIBLE, "int(§)")
    if site.sort in ("array", None):
        yield from _of_an_array(site, near)
    yield from _terms(site, near)


def _of_an_array(site: Site, near: int) -> Iterator[Change]:
    in_a_product = isinstance(getattr(site.parent, "op", None), ast.MatMult)
    is_likely = in_a_product or near < RARE or isinstance(site.parent, ast.Call | ast.Attribute)
    yield from site.become(kinds.TRANSPOSE, COMMON if is_likely else PLAUSIBLE, "§.T")
    if isinstance(site.parent, ast.BinOp | ast.Compare | ast.AugAssign):
        yield from site.become(kinds.AXIS, PLAUSIBLE, "§[..., None]")
        yield from site.become(kinds.AXIS, RARE, "§[:, None]", "§[:, None, None]")
    if isinstance(site.node, ast.Name | ast.Subscript) and near < RARE:
        yield from site.become(kinds.COPY, COMMON, "§.copy()")
        yield from site.become(kinds.NUMBER_TYPE, PLAUSIBLE, "§.astype(float)")
    elif isinstance(site.node, ast.Name) and site.parent is getattr(site.statement, "value", None):
        yield from site.become(kinds.COPY, PLAUSIBLE, "§.copy()")
    if isinstance(site.node, ast.Name):
        picked = (f"§[{colon}{name}]" for name in site.wholes[:4] for colon in ("", ":"))
        yield from site.become(kinds.INDEX, RARE, *picked)
        yield from site.become(kinds.CONSTANT, RARE, "(0 * §)")
        yield from site.become(kinds.MISSING_TERM, RARE, "(§ * (1 - §))", "(2 * § - 1)")
    if near < RARE or isinstance(site.node, ast.Call):
        layers = [f"self.{name}" for name in site.scope.attributes]
        given = [name for name in site.scope.parameters if site.sorts.get(name) == "function"]
        yield from site.become(kinds.MISSING_STEP, PLAUSIBLE, *(f"{f}(§)" for f in layers + given))
    yield from site.become(kinds.INDEX, PLAUSIBLE, "§[::-1]")
    yield from site.become(kinds.INDEX, RARE, "§[:, ::-1]", "§.ravel()")
    yield from site.become(kinds.MISSING_STEP, near, *_ARRAY_STEPS[:1])
    if near < RARE or isinstance(site.node, ast.Call):
        yield from site.become(kinds.MISSING_STEP, near, *_ARRAY_STEPS[1:])
    elif isinstance(site.node, ast.Name) and site.node.id in site.scope.parameters:
        yield from site.become(kinds.MISSING_STEP, RARE, "(§ - §.mean(0))")


def _terms(site: Site, near: int) -> Iterator[Change]:
    """A variable that nothing uses is the likeliest to be what is missing."""
    for name in site.names:
        sort = site.sorts.get(name)
        if sort in ("other", "function", "wholes") or (site.sort == "whole" and sort == "array"):
            if sort == "wholes" and site.sort == "whole" and site.is_unused(name):
                picked = (f"(§ {sign} {name}[{n}])" for sign in "*+-" for n in (0, 1))
                yield from site.become(kinds.MISSING_TERM, PLAUSIBLE, *picked)
            continue
        rank = near + (sort == "array" or site.sort == "whole") - site.is_unused(name)
        if rank > RARE:
            continue
        signs = "*/" if sort == "whole" and site.sort != "whole" else "*/+-"
        terms = [f"(§ {sign} {name})" for sign in signs]
        if site.sort == "whole":
            terms[1] = f"(§ // {name})"
        yield from site.become(kinds.MISSING_TERM, rank, *terms)
        if sort == "array" and (site.is_unused(name) or near < RARE):
            shaped = f"(§ @ {name})", f"(§ + {NUMPY}.log({name}))", f"(§ * ({name} > 0))"
            yield from site.become(kinds.MISSING_TERM, rank, *shaped)
        if sort == "array" and site.is_unused(name):
            picked = (f"(§ + {name}[{n}])" for n in site.wholes)
            spread = f"(§ + {name}[:, None, None])", f"(§ * {name}[:, None])"
            yield from site.become(kinds.MISSING_TERM, rank, *spread, *picked)
        if sort == "whole" and site.sort != "whole":
            unbiased = f"(§ * {name} / ({name} - 1))"
            yield from site.become(kinds.MISSING_TERM, RARE, unbiased)
        if sort in ("whole", "real") and site.sort != "whole" and near < RARE:
            yield from site.become(kinds.MISSING_TERM, RARE, f"(§ / {name} ** 0.5)")


def _is_in_a_library(site: Site, node: ast.AST) -> bool:
    """As `np.linalg` is, unlike `X.real`."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id not in site.scope.set_on and node is not site.node
