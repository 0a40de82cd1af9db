"""Builds nodes by the rules of matrix algebra, working out each one's shape.

Shapes that do not fit are not a reading error: the text is clear, and wrong. The node then
carries a `misfit` that says why, and can still be shown.
"""

from collections.abc import Sequence

from gradrill_graders.answers.maths.functions import Function
from gradrill_graders.answers.maths.tree import FITTING, ONE, SCALAR, Extent, Length, Node, make
from gradrill_graders.verdicts import Unreadable

_INVERSE_COST = 6
_EIGENVALUES_COST = 40


def number(value: int, position: int) -> Node:
    node = make("number", position, text=str(abs(value)))
    return negate(node, position) if value < 0 else node


def whole_number(node: Node) -> int | None:
    """The value of a short whole number written out, with or without a minus sign."""
    if node.op == "negate" and (value := whole_number(node.args[0])) is not None:
        return -value
    return (
        int(node.text)
        if node.op == "number" and node.text.isdigit() and len(node.text) < 9
        else None
    )


def identity(length: Length, position: int) -> Node:
    return make("filled", position, text="eye", extent=Extent(length, length), variable=True)


def negate(node: Node, position: int) -> Node:
    return make("negate", position, node, extent=node.extent)


def transpose(node: Node) -> Node:
    return make("transpose", node.position, node, extent=node.extent.transposed)


def fit(node: Node, extent: Extent) -> Node:
    """Gives a multiple of the identity the size of the square matrix that it meets."""
    if node.extent == FITTING != extent and extent.is_square:
        return make("fit", node.position, node, extent=extent, variable=set(extent.rows) != {"1"})
    return node


def sized(node: Node) -> Node:
    if node.extent == FITTING:
        raise Unreadable("Give the size of I here, as in I_d or I_2.", position=node.position)
    return node


def _align(nodes: Sequence[Node], verb: str, *, spread: bool) -> tuple[list[Node], Extent, str]:
    """Matches entries for an entrywise operation. A scalar meets every entry, and a vector meets
    each row or column of a matrix if there is only one way to do so (or `spread` is set)."""
    extents = [node.extent for node in nodes]
    extent = max(extents, key=lambda e: (not e.is_scalar, e != FITTING, not e.is_vector))
    aligned, misfit = [], ""
    for node in nodes:
        node = fit(node, extent)
        own = node.extent
        if own.is_vector and not extent.is_vector and (spread or not extent.is_square):
            if own.rows == extent.columns != extent.rows:
                node = transpose(node)
            fits = node.extent.rows == extent.rows or node.extent.columns == extent.columns
        else:
            fits = own == extent or (own.is_scalar and extent != FITTING)
        if not fits:
            misfit = (
                misfit
                or f"You {verb} {extent.describe()} and {own.describe()}, which differ in shape."
            )
        aligned.append(node)
    return aligned, extent, misfit


def add(terms: Sequence[Node]) -> Node:
    if len(terms) == 1:
        return terms[0]
    aligned, extent, misfit = _align(terms, "add", spread=False)
    return make("add", terms[0].position, *aligned, extent=extent, misfit=misfit, cost=len(terms))


def conformable(left: Node, right: Node) -> bool:
    return left.extent.columns == right.extent.rows or _scales(left) or _scales(right)


def _scales(node: Node) -> bool:
    return node.extent in (SCALAR, FITTING)


def multiply(left: Node, right: Node) -> Node:
    """The matrix product, or a scalar multiple."""
    if _scales(left) or _scales(right):
        extent = max(left.extent, right.extent, key=lambda e: (not e.is_scalar, e != FITTING))
        return make("scale", left.position, left, right, extent=extent)
    extent = Extent(left.extent.rows, right.extent.columns)
    if conformable(left, right):
        return make("matmul", left.position, left, right, extent=extent, cost=2)
    misfit = (
        f"You multiply {left.extent} by {right.extent}, but the columns of the first must match "
        "the rows of the second."
    )
    return make("beside", left.position, left, right, extent=extent, misfit=misfit)


def dot(left: Node, right: Node) -> Node:
    """NumPy's product, in which a vector on the left lies flat."""
    if left.extent.is_vector and left.extent == right.extent:
        return (
            multiply(transpose(left), right)
            if left.extent.is_column
            else multiply(left, transpose(right))
        )
    if left.extent.is_column and left.extent.rows == right.extent.rows:
        return multiply(transpose(right), left)
    return multiply(left, right)


def hadamard(left: Node, right: Node) -> Node:
    if left.extent.is_scalar or right.extent.is_scalar:
        return multiply(left, right)
    aligned, extent, misfit = _align([left, right], "multiply, entry by entry,", spread=True)
    return make("hadamard", left.position, *aligned, extent=extent, misfit=misfit)


def divide(top: Node, bottom: Node, position: int, *, entrywise: bool = False) -> Node:
    if bottom.extent.is_scalar:
        return make("divide", position, top, bottom, extent=top.extent)
    if bottom.extent.is_square and not entrywise:
        misfit = "You divide by a matrix. Multiply by its inverse, on the side where it belongs."
        return make("divide", position, top, bottom, extent=top.extent, misfit=misfit)
    aligned, extent, misfit = _align([top, sized(bottom)], "divide, entry by entry,", spread=False)
    return make("divide", position, *aligned, text=".", extent=extent, misfit=misfit)


def power(base: Node, exponent: Node, position: int, *, entrywise: bool = False) -> Node:
    extent, whole = base.extent, whole_number(exponent)
    if exponent.extent.is_scalar and extent == FITTING:
        return make("power", position, base, exponent, extent=extent)
    if exponent.extent.is_scalar and not entrywise and not extent.is_scalar:
        if extent.is_square:
            cost = _EIGENVALUES_COST if whole is None else _INVERSE_COST + whole.bit_length()
            return make("matrix power", position, base, exponent, extent=extent, cost=cost)
        if whole == -1:
            misfit = (
                f"You invert something that is {extent}, but only a square matrix has an inverse."
            )
            return make("matrix power", position, base, exponent, extent=extent, misfit=misfit)
    aligned, extent, misfit = _align([base, sized(exponent)], "take a power with", spread=False)
    text = "" if base.extent.is_scalar else "."
    return make("power", position, *aligned, text=text, extent=extent, misfit=misfit, cost=3)


def invert(node: Node, position: int) -> Node:
    return power(node, number(-1, position), position)


def apply(
    name: str, function: Function, args: Sequence[Node], position: int, *, declared: bool = False
) -> Node:
    args = [sized(arg) for arg in args]
    extent, misfit = args[0].extent, ""
    if function.takes == "entries":
        args, extent, misfit = _align(args, f"apply {name} to", spread=False)
    elif function.takes == "square" and extent.rows != extent.columns:
        misfit = f"You take the {name} of something that is {extent}, but it must be square."
    elif function.takes == "vectors" and not (extent == args[1].extent and extent.columns == ONE):
        misfit = f"{name} takes two vectors of the same length."
    extent = {"same": extent, "scalar": SCALAR, "transposed": extent.transposed}[function.gives]
    return make(
        "call",
        position,
        *args,
        text=name,
        extent=extent,
        misfit=misfit,
        variable=declared,
        cost=function.cost,
    )


def _total(lengths: Sequence[Length]) -> Length:
    return tuple(sorted(size for length in lengths for size in length))


def grid(rows: Sequence[Sequence[Node]], position: int) -> Node:
    """A matrix written out, whose entries may be blocks."""
    lines = []
    for row in rows:
        if len({sized(entry).extent.rows for entry in row}) > 1:
            raise Unreadable("The entries of this row differ in height.", position=row[0].position)
        extent = Extent(row[0].extent.rows, _total([entry.extent.columns for entry in row]))
        lines.append(make("row", row[0].position, *row, extent=extent))
        if extent.columns != lines[0].extent.columns:
            raise Unreadable("This row is not as long as the first.", position=row[0].position)
    extent = Extent(_total([line.extent.rows for line in lines]), lines[0].extent.columns)
    return make("grid", position, *lines, extent=extent)


def diagonal(node: Node, position: int) -> Node:
    """The diagonal matrix of a vector, or the diagonal of a square matrix."""
    extent = sized(node).extent
    if extent.is_vector:
        length = extent.rows if extent.is_column else extent.columns
        return make("diag", position, node, extent=Extent(length, length))
    misfit = (
        ""
        if extent.rows == extent.columns
        else f"diag takes a vector or a square matrix, not {extent}."
    )
    return make("diag", position, node, extent=Extent(extent.rows, ONE), misfit=misfit)
