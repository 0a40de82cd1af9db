"""Gives meaning to a function's name and arguments, and to bars and other fences."""

from collections.abc import Sequence
from functools import reduce

from gradrill_graders.answers.maths import algebra, indices
from gradrill_graders.answers.maths.functions import FORMS, FUNCTIONS
from gradrill_graders.answers.maths.scope import Read, Scope
from gradrill_graders.answers.maths.tree import ONE, Extent, Node, Syntax, make
from gradrill_graders.verdicts import Unreadable


def scripts(head: Syntax) -> tuple[Syntax | None, Syntax | None]:
    """The subscript and the superscript of a function or a sum."""
    kinds = [part.kind for part in head.parts]
    subscript = head.parts[1] if "SUBSCRIPT" in kinds else None
    return subscript, head.parts[kinds.index("POWER") + 1] if "POWER" in kinds else None


def built_in(name: str, position: int, *args: Node) -> Node:
    return algebra.apply(name, FUNCTIONS[name], args, position)


def headed(scope: Scope, read: Read, head: Syntax, args: Sequence[Node]) -> Node:
    """A call such as log_2(x) or tanh^2(x)."""
    name, position = "sqrt" if head.text == "√" else head.text, head.position
    subscript, superscript = scripts(head)
    if subscript is None and (local := scope.vocabulary.local_functions.get(name)):
        if len(args) != 1:
            raise Unreadable(f"{name} takes one argument.", position=position)
        with scope.deeper(head), scope.applying(local.parameter, args[0]):
            node = read(local.body)
    elif subscript is None:
        node = call(scope, name, args, position)
    elif name not in ("log", "sqrt") or len(args) != 1:
        raise Unreadable(f"{name} takes no subscript.", position=subscript.position)
    elif name == "log":
        node = built_in("log", position, args[0], scope.small_print(subscript))
    elif subscript.text == "3":
        node = built_in("cbrt", position, args[0])
    else:
        root = algebra.divide(algebra.number(1, position), scope.small_print(subscript), position)
        node = algebra.power(args[0], root, position)
    if superscript is None:
        return node
    exponent = read(superscript)
    if (algebra.whole_number(exponent) or 0) < 1:
        raise Unreadable(
            f"Write this power after the brackets: {name}(x)^2.", position=superscript.position
        )
    return algebra.power(node, exponent, position, entrywise=True)


def call(scope: Scope, name: str, args: Sequence[Node], position: int) -> Node:
    declared = scope.vocabulary.functions.get(name)
    if not declared and args:
        if name in ("max", "min") and len(args) > 1:
            return reduce(lambda a, b: built_in(name + "imum", position, a, b), args)
        if name == "log" and len(args) == 1:
            name = "ln"
        if name in ("norm", "pnorm") and len(args) == 2:
            return norm(args[0], args[1], position)
        if name in ("ones", "zeros", "eye") and len(args) <= 2:
            return filled(scope, name, args, position)
    arity = FORMS[name] if not declared and name in FORMS else scope.vocabulary.function(name).arity
    if not args or (arity and len(args) != arity):
        wanted = "two arguments" if arity == 2 else "one argument"
        raise Unreadable(f"{name} takes {wanted}.", position=position)
    if declared:
        return algebra.apply(name, declared, args, position, declared=True)
    if name in FORMS:
        return _form(name, args, position)
    if name in ("sum", "prod", "mean") and args[0].indices and args[0].extent.is_scalar:
        return built_in(name, position, _listed(args[0]))
    return built_in(name, position, *args)


def _form(name: str, args: Sequence[Node], position: int) -> Node:
    first, last = args[0], args[-1]
    match name:
        case "transpose":
            return algebra.transpose(first)
        case "inv":
            return algebra.invert(first, position)
        case "logdet":
            return built_in("ln", position, built_in("det", position, first))
        case "square":
            return algebra.power(first, algebra.number(2, position), position, entrywise=True)
        case "pow" | "matrix_power":
            return algebra.power(first, last, position, entrywise=name == "pow")
        case "dot":
            return algebra.dot(first, last)
        case "outer":
            return outer(first, last, position)
        case "multiply":
            return algebra.hadamard(first, last)
        case "solve":
            return solve(first, last, position)
        case "Rational":
            return algebra.divide(first, last, position)
        case "diag" if len(args) == 1:
            return algebra.diagonal(_listed(first), position)
    stacked = algebra.grid([[arg] for arg in args], position)
    if name == "diag":
        return algebra.diagonal(stacked, position)
    return first if len(args) == 1 else stacked


def _listed(node: Node) -> Node:
    """The vector of a scalar's values over its one index, so that diag(p_i) is diag(p)."""
    if not node.extent.is_scalar or len(node.indices) != 1:
        return node
    [index] = node.indices
    return indices.table(node, index)


def outer(left: Node, right: Node, position: int) -> Node:
    if not (left.extent.is_vector and right.extent.is_vector):
        raise Unreadable("An outer product takes two vectors.", position=position)
    column = left if left.extent.is_column else algebra.transpose(left)
    return algebra.multiply(column, algebra.transpose(right) if right.extent.is_column else right)


def solve(matrix: Node, target: Node, position: int) -> Node:
    """As MATLAB's A\\b, which is the least-squares solution unless A is square."""
    if matrix.extent.is_scalar:
        raise Unreadable("Divide with /.", position=position)
    if matrix.extent.is_square:
        return algebra.multiply(algebra.invert(matrix, position), target)
    return algebra.multiply(built_in("pinv", position, matrix), target)


def filled(scope: Scope, name: str, sizes: Sequence[Node], position: int) -> Node:
    """eye(d), ones(n) or zeros(n, d)."""
    if len(sizes) == 1 and sizes[0].op == "grid" and len(sizes[0].args) == 1:
        sizes = sizes[0].args[0].args  # NumPy's zeros((2, 3))
    lengths = [length for size in sizes if (length := indices.length_of(size, scope.vocabulary))]
    if (
        len(lengths) != len(sizes)
        or len(sizes) > 2
        or (name == "eye" and lengths[0] != lengths[-1])
    ):
        raise Unreadable(f"Give {name} a size, as in {name}(3) or {name}(d).", position=position)
    extent = Extent(lengths[0], lengths[-1] if name == "eye" or len(lengths) == 2 else ONE)
    named = any(size != "1" for length in lengths for size in length)
    return make("filled", position, text=name, extent=extent, variable=named)


def norm(node: Node, order: Node | None, position: int) -> Node:
    """Without an order, the Euclidean norm of a vector or the Frobenius norm of a matrix."""
    if order is None or (order.op, order.text) == ("order", "fro"):
        return built_in("norm", position, node)
    if not order.extent.is_scalar or not (node.extent.is_vector or node.extent.is_scalar):
        raise Unreadable("The only matrix norm that can be used is ‖A‖_F.", position=order.position)
    if order.op == "order":
        return built_in("maxnorm", position, node)
    return built_in("pnorm", position, node, order)


def fence(sign: str, args: Sequence[Node], position: int, *, entrywise: bool) -> Node:
    if len(args) != (2 if sign == "⟨" else 1):
        raise Unreadable("There are too many or too few entries in here.", position=position)
    node = args[0]
    if sign == "⟨":
        return algebra.dot(*args)
    if sign in "⌊⌈":
        return built_in("floor" if sign == "⌊" else "ceil", position, node)
    if sign == "‖" or (node.extent.is_vector and not entrywise):
        return built_in("norm", position, node)
    return built_in("det" if node.extent.is_square and not entrywise else "abs", position, node)
