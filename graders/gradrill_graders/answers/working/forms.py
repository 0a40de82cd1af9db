"""What can be seen in a formula's tree, without its values."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from math import prod

from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.tree import Node

_MAX_TERMS = 12
_LINEAR = {
    "negate": 1,
    "transpose": 1,
    "sum": 1,
    "divide": 1,
    "scale": 2,
    "matmul": 2,
    "hadamard": 2,
}


def rewritten(node: Node, new: Callable[[Node], Node | None]) -> Node:
    """Replaces each outermost part for which there is a new one, of the same shape."""
    if found := new(node):
        return found
    args = tuple(rewritten(arg, new) for arg in node.args)
    if all(one is two for one, two in zip(args, node.args, strict=True)):
        return node
    work = node.work + sum(arg.work for arg in args) - sum(arg.work for arg in node.args)
    return replace(node, args=args, work=work, size=1 + sum(arg.size for arg in args))


def terms(node: Node) -> list[Node]:
    """Whose sum it is, with brackets multiplied out while they stay few."""
    if node.op == "add" and all(arg.extent == node.extent for arg in node.args):
        found = [term for arg in node.args for term in terms(arg)]
        return found if len(found) <= _MAX_TERMS else list(node.args)
    linear = _LINEAR.get(node.op, 0)  # in how many of its first arguments
    options = [*map(terms, node.args[:linear]), *([arg] for arg in node.args[linear:])]
    if not 1 < prod(map(len, options)) <= _MAX_TERMS:
        return [node]
    return [replace(node, args=args) for args in product(*options)]


def bare(node: Node) -> Node:
    """Without what only lays it out."""
    while node.op in ("laid", "transpose", "pick"):
        node = node.args[0]
    return node


def is_derivative(node: Node) -> bool:
    node = bare(node)
    return node.op == "derivative" or (node.op, node.text) == ("shown", "by formula")


def factors(node: Node) -> list[Node]:
    node = bare(node)
    if node.op in ("matmul", "beside", "scale", "hadamard"):
        return [factor for arg in node.args for factor in factors(arg)]
    return [node]


def leaves(node: Node, *, powers: bool = False) -> Counter[str]:
    """How often it uses each name, but for padding such as + w - w. With `powers`, x² is x x."""
    args = node.args
    if node.op == "name":
        return Counter([node.text])
    if _is_idle(node):
        return Counter()
    if node.op == "add":
        texts = {printing.plain(arg) for arg in args}
        args = tuple(arg for arg in args if printing.plain(_negated(arg)) not in texts)
    elif node.op == "shown":
        args = args[1:]
    found = sum((leaves(arg, powers=powers) for arg in args), Counter())
    if powers and node.op.endswith("power") and algebra.whole_number(args[1]) == 2:
        return found + found
    return found


def _negated(node: Node) -> Node:
    return node.args[0] if node.op == "negate" else algebra.negate(node, node.position)


def _is_idle(node: Node) -> bool:
    """Whether it is like x/x or 0 x."""
    if node.op == "divide":
        return printing.plain(node.args[0]) == printing.plain(node.args[1])
    while node.op in ("scale", "matmul") and algebra.whole_number(node.args[1]) != 0:
        node = node.args[0]
    return node.op == "scale" or algebra.whole_number(node) == 0


def outline(node: Node) -> tuple[Counter[str], set[str]]:
    """Its names, and what it does to them besides adding and multiplying."""
    done = {part.op for part in calculus.within(node) if not part.constant}
    return leaves(node), done & {"sum", "prod", "power", "call", "shown"}


def sums(node: Node) -> int:
    return sum(part.op == "sum" for part in calculus.within(node))


def calls(node: Node) -> set[str]:
    """The functions that it applies to each entry."""
    parts = [part for part in calculus.within(node) if not part.constant]
    raised = {"exp" for part in parts if part.op == "power" and not part.args[1].constant}
    return raised | {p.text for p in parts if p.op == "call" and p.extent == p.args[0].extent}


def expand_alike(one: Node, two: Node) -> bool:
    """Whether, multiplied out, their terms are made of the same names."""
    made = (
        {frozenset(leaves(term, powers=True).items()) for term in terms(node)}
        for node in (one, two)
    )
    return next(made) == next(made)


def rearranges(one: Node, two: Node, sizes: list[str]) -> bool:
    """Whether they are made of the same names, as often."""

    def counted(node: Node, powers: bool) -> dict[str, int]:
        return {name: n for name, n in leaves(node, powers=powers).items() if name not in sizes}

    return any(counted(one, powers) == counted(two, powers) for powers in (False, True))
