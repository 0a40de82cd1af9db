"""What only a working may leave undone: derivatives, values at a point, means and variances."""

from collections.abc import Iterator, Sequence

from gradrill_graders.answers.maths import algebra, indices
from gradrill_graders.answers.maths.scope import Read, Scope
from gradrill_graders.answers.maths.tree import ONE, SCALAR, Extent, Node, Syntax, make
from gradrill_graders.verdicts import Unreadable

MOMENTS = ("E", "Var", "Cov")
DERIVATIVES = ("derivative", "differential", "tensor")
UNWORKED = (*DERIVATIVES, "optimum")


def within(node: Node) -> Iterator[Node]:
    """The node and all that is below it."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.args


def names(node: Node) -> set[str]:
    return {part.text for part in within(node) if part.op == "name"}


def has_derivative(node: Node) -> bool:
    """Or an argmin, which is as far from being worked out."""
    return any(part.op in UNWORKED for part in within(node))


def name_in(node: Node) -> str:
    """The name that this is, or is an entry, a row or the transpose of."""
    while node.op in ("pick", "transpose"):
        node = node.args[0]
    return node.text if node.op == "name" else ""


def derivative(body: Node, by: Node, position: int) -> Node:
    """A gradient has its variable's shape, and the rows of a Jacobian are its outputs.

    That of a vector by a matrix with as many rows has each entry's by its own row. Any other
    with more than two axes is a "tensor", which has no value.
    """
    by = by.args[0] if by.op == "transpose" else by
    if not name_in(by):
        return _by_formula(body, by, position)
    top, bottom, op = algebra.sized(body).extent, by.extent, "derivative"
    if top.is_scalar or bottom.is_scalar:
        extent = bottom if top.is_scalar else top
    elif top.is_vector and bottom.is_vector:
        extent = Extent(*(e.rows if e.is_column else e.columns for e in (top, bottom)))
    elif top.is_column and top.rows == bottom.rows:
        extent = bottom
    else:
        op, extent = "tensor", SCALAR
    return make(op, position, body, by, extent=extent, variable=True)


def _by_formula(body: Node, by: Node, position: int) -> Node:
    """As by σ² or ln u_i: the one by σ over the slope of σ²."""
    found = list(_symbols(by))
    spellings = {tuple((part.op, part.text) for part in within(each)) for each in found}
    alone = len(spellings) == 1 and found[0].indices.keys() == by.indices.keys()
    if not (alone and by.extent.is_scalar and found[0].extent.is_scalar):
        raise Unreadable(
            "Differentiate by one symbol, or by one of its entries.", position=position
        )
    top, bottom = (derivative(each, found[0], position) for each in (body, by))
    return shown_as("by formula", algebra.divide(top, bottom, position), body, by)


def _symbols(node: Node) -> Iterator[Node]:
    """The names that it uses, or their entries."""
    if name_in(node):
        yield node
    else:
        for arg in node.args:
            yield from _symbols(arg)


def differential(body: Node) -> Node:
    extent = algebra.sized(body).extent
    return make("differential", body.position, body, extent=extent, variable=True)


def at(body: Node, point: Node) -> Node:
    """With the variable at this point, as in L(w + h)."""
    return make("at", body.position, body, point, extent=body.extent, variable=True)


def shown_as(text: str, value: Node, *parts: Node) -> Node:
    """A node that has this value, but is printed from its parts."""
    extent, free = value.extent, value.indices
    return make("shown", value.position, value, *parts, text=text, extent=extent, indices=free)


def differentiate(scope: Scope, sign: Syntax, body: Node, by: Node | None) -> Node:
    """With no variable it is a differential. Writers lay a derivative out in several ways."""
    position = sign.position
    if by is None:
        return differential(body)
    node = derivative(body, by, position)
    if node.op != "derivative" or node.extent.is_scalar or node.args[1].extent.is_scalar:
        return node
    extent, layouts = node.extent, {"": node.extent}
    if sign.text != "∇" or not body.extent.is_scalar:
        layouts["turned"] = extent.transposed
    if body.extent.is_vector and not by.extent.is_vector:  # as in ∂(Wx)/∂W = xᵀ
        layouts |= {"row": Extent(ONE, extent.columns), "column": Extent(extent.columns, ONE)}
    elif body.extent.is_vector and extent.is_square and body.op != "derivative":
        layouts["diagonal"] = Extent(extent.rows, ONE)  # as in ∂g(z)/∂z = g'(z)
    layout = scope.choose("layout", position, list(layouts))
    return make("laid", position, node, text=layout, extent=layouts[layout]) if layout else node


def moment(scope: Scope, read: Read, head: Syntax, arguments: Sequence[Syntax]) -> Node:
    """E, Var or Cov over the question's outcomes or data points. Inside, a vector with an entry
    for each of them, or the name of a row, is a random variable."""
    position, length = head.position, scope.vocabulary.outcomes
    if not length or not 0 < len(arguments) <= 1 + (head.text == "Cov"):
        raise Unreadable(f"Write this {head.text} as a sum.", position=position)
    with scope.averaging():
        bodies = [read(argument) for argument in arguments]

    def mean(body: Node) -> Node:
        free = [i for i, size in body.indices.items() if size == length and i not in scope.bound]
        index = indices.OUTCOME if indices.OUTCOME in free else next(iter(free), None)
        if index is None:
            return body
        if weights := scope.vocabulary.weights:
            each = make("name", position, text=weights, extent=Extent(length, ONE), variable=True)
            body = algebra.multiply(indices.at(each, index), body)
            return indices.bind("sum", index, length, body, position)
        count = make("filled", position, text="ones", extent=Extent(length, ONE), variable=True)
        total = indices.bind("sum", index, length, body, position)
        return algebra.divide(total, algebra.dot(count, count), position)

    if head.text == "E":
        return shown_as("E", mean(bodies[0]), *bodies)
    left, right = (
        algebra.add([body, algebra.negate(mean(body), position)])
        for body in (bodies[0], bodies[-1])
    )
    return shown_as(head.text, mean(algebra.multiply(left, algebra.transpose(right))), *bodies)
