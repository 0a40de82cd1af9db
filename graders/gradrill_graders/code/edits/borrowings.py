"""Edits that take what is missing from elsewhere in the function, where it is often written out."""

import ast
from collections.abc import Iterator
from itertools import islice

from gradrill_graders.code.edits import kinds
from gradrill_graders.code.edits.formulas import is_read
from gradrill_graders.code.edits.sites import PLAUSIBLE, RARE, Change, Site

_MAX_BORROWED = 6
_WORKED_OUT = ast.BinOp | ast.Call | ast.Subscript | ast.Attribute


def borrowings(site: Site) -> Iterator[Change]:
    node, parent = site.node, site.parent
    if not is_read(site) or getattr(parent, "func", None) is node or isinstance(parent, ast.Expr):
        return
    if isinstance(node, ast.Name) and node.id in site.scope.set_on:
        # The raw value is used, where the function has a formula that prepares it.
        around = (
            formula
            for formula in site.scope.formulas
            if formula is not parent and node.id in _operands(formula)
        )
        prepared = dict.fromkeys(map(site.bracketed, around))
        yield from site.become(kinds.MISSING_TERM, RARE, *islice(prepared, _MAX_BORROWED))
    if isinstance(node, _WORKED_OUT) and site.sort != "other":
        # It is worked out afresh, and wrongly, where a variable holds it already.
        for name in site.names:
            if site.sorts.get(name) not in ("other", "function") and site.sort != "whole":
                rank = PLAUSIBLE if site.is_unused(name) else RARE
                yield from site.become(kinds.VARIABLE, rank, name)
    is_a_term = isinstance(getattr(parent, "op", None), ast.Add | ast.Sub | ast.Mult)
    if isinstance(node, ast.Name) and site.sort != "whole" and isinstance(parent, ast.BinOp):
        entries = (one for one in site.scope.formulas if isinstance(one, ast.Subscript))
        for entry in islice(dict.fromkeys(map(site.text, entries)), _MAX_BORROWED):
            yield from site.become(kinds.MISSING_TERM, RARE, f"(§ - {entry})", f"(§ * {entry})")
    if isinstance(node, ast.Name) and (is_a_term or isinstance(parent, ast.Call)):
        arrays = (name for name in site.names if site.sorts.get(name) == "array")
        if site.sort == "array":
            factors = (f"(§ * {name})" for name in islice(arrays, _MAX_BORROWED))
            yield from site.become(kinds.MISSING_TERM, RARE, *factors)


def _operands(formula: ast.expr) -> list[str]:
    return [child.id for child in ast.iter_child_nodes(formula) if isinstance(child, ast.Name)]
