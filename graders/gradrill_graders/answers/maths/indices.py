"""Subscripts, and the sums and products that run over them.

An index needs no declaring: it takes its range from what it is attached to. A subscript on a
vector picks an entry. One subscript on a matrix picks a row, as a column vector, so that x_i is
the i-th data point; two pick an entry. The reverse is a table: [r_i h_j]_ij is the matrix of those
entries.
"""

import re
from dataclasses import replace

from gradrill_graders.answers.maths import algebra
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.tree import (
    FITTING,
    ONE,
    SCALAR,
    Extent,
    Length,
    Node,
    Syntax,
    make,
)
from gradrill_graders.verdicts import Unreadable

_SUBSCRIPT = re.compile(r"([a-zA-Z])_(?:([a-z])|\{([a-z])\})|([a-z])|([0-9]{1,3})")
_SMALLEST_SIZE = 2
OUTCOME = "°"  # the index, never written, of a random variable


def pick(base: Node, subscript: Syntax, vocabulary: Vocabulary) -> Node:
    extent, position = algebra.sized(base).extent, subscript.position
    if extent.is_scalar:
        raise Unreadable("Only a vector or a matrix can take this subscript.", position=position)
    lengths = [length for length in extent if length != ONE]
    text = subscript.text
    if len(lengths) == 2 and re.fullmatch(r"\d\d", text):
        text = ",".join(text)
    found = list(_SUBSCRIPT.finditer(text))
    if _SUBSCRIPT.sub("", text).strip(",") or not 0 < len(found) <= len(lengths):
        raise Unreadable("A subscript is an index such as i or ij, or a number.", position=position)
    places = [
        _place(match, length, position, vocabulary)
        for match, length in zip(found, lengths, strict=False)
    ]
    left = SCALAR if len(places) == len(lengths) else Extent(extent.columns, ONE)
    return make("pick", base.position, base, *places, extent=left)


def at(base: Node, index: str) -> Node:
    """The entry of a column, or the row of a matrix, at an index."""
    rows, columns = base.extent
    place = _counter(index, rows, base.position)
    return make("pick", base.position, base, place, extent=Extent(columns, ONE))


def unless_equal(index: str, other: str, body: Node) -> Node:
    """1 - δ, for an index of the body and another."""
    position, length = body.position, body.indices[index]
    places = (_counter(letter, length, position) for letter in (index, other))
    delta = make("pick", position, algebra.identity(length, position), *places)
    return algebra.add([algebra.number(1, position), algebra.negate(delta, position)])


def _counter(index: str, length: Length, position: int) -> Node:
    return make("index", position, text=index, indices={index: length}, variable=True)


def _place(match: re.Match[str], length: Length, position: int, vocabulary: Vocabulary) -> Node:
    if match[4]:
        return _counter(match[4], length, position)
    if match[5]:
        ones = length.count("1")
        if not 1 <= int(match[5]) <= ones + _SMALLEST_SIZE * (len(length) - ones):
            raise Unreadable(
                f"Entry {match[5]} may not exist. Entries count from 1.", position=position
            )
        return algebra.number(int(match[5]), position)
    if vocabulary.classes.get(match[1]) != length:
        raise Unreadable(f"{match[0]} is not a class label that fits here.", position=position)
    labels = make(
        "name", position, text=match[1], extent=vocabulary.extents[match[1]], variable=True
    )
    return pick(labels, Syntax("SUBSCRIPT", match[2] or match[3], position), vocabulary)


def series(
    op: str, subscript: str, top: Node | None, body: Node, position: int, vocabulary: Vocabulary
) -> Node:
    """A sum or product over an index; or, if there is none, over the entries of an array."""
    if not subscript:
        if len(body.indices) > 1:
            raise Unreadable(f"Say which index this runs over, as in {op}_i.", position=position)
        if not body.indices:
            return algebra.apply(op, vocabulary.function(op), [body], position)
        subscript = next(iter(body.indices))
    letters, _, start = subscript.partition("=")
    if start == "0" and top and top.op == "add" and algebra.whole_number(top.args[-1]) == -1:
        start, top = "1", algebra.add(top.args[:-1])
    stated = length_of(top, vocabulary) if top else None
    if top and not stated and start == "1" and len(letters) == 1 and _are_scalars(top, body):
        # So many equal terms, whose count need not be a size.
        return algebra.multiply(top, body) if op == "sum" else algebra.power(body, top, position)
    if (
        not re.fullmatch(r"[a-z](,?[a-z])?", letters)
        or start not in ("", "1")
        or (top and not stated)
    ):
        raise Unreadable(
            f"This must run over a whole index, as in {op}_i or {op}_{{i=1}}^n.", position=position
        )
    for index in reversed(letters.replace(",", "")):
        length = stated or body.indices.get(index)
        if length is None:
            raise Unreadable(f"Nothing that follows has the index {index}.", position=position)
        body = bind(op, index, length, body, position)
    return body


def _are_scalars(*nodes: Node) -> bool:
    return all(node.extent.is_scalar and not node.indices for node in nodes)


def bind(op: str, index: str, length: Length, body: Node, position: int) -> Node:
    """Runs an index over its range: to a "sum", a "prod", or a "vector" of rows."""
    counter = _counter(index, length, position)
    whole = make(op, position, body, counter, extent=body.extent)  # checks the cost of the terms
    others = {name: size for name, size in whole.indices.items() if name != index}
    extent = Extent(length, body.extent.columns) if op == "vector" else body.extent
    misfit = ""
    if op == "prod" and not body.extent.is_scalar:
        misfit = "A product over an index must be of scalars."
    node = make(op, position, body, counter, extent=extent, indices=others, misfit=misfit)
    return replace(node, work=node.work + whole.entries)


def pair_in(subscript: str) -> str:
    """The two indices of a subscript such as ij or j,k, if that is what it is."""
    return subscript.replace(",", "") if re.fullmatch("[a-z],?[a-z]", subscript) else ""


def lists(node: Node, letters: str) -> bool:
    """Whether running these free indices over their ranges makes a vector or a matrix."""
    axes = len(letters) + sum(length != ONE for length in node.extent)
    free = len(set(letters) & node.indices.keys()) == len(letters) > 0
    return free and axes <= 2 and node.extent != FITTING


def table(node: Node, letters: str) -> Node:
    """The vector or matrix whose entries, or rows, are this node's values. It must `list` them."""
    for index in reversed(letters):
        row = algebra.transpose(node) if node.extent.is_column else node
        node = bind("vector", index, node.indices[index], row, node.position)
    return node


def as_array(node: Node, letters: str = "") -> Node:
    """With its free indices run over rows and columns, if there is room for them."""
    letters = letters or "".join(sorted(node.indices))
    return table(node, letters) if lists(node, letters) else node


def extend(node: Node, term: Node) -> Node | None:
    """Takes a term that uses a sum's index into the sum that this node ends with, if it has one.

    This reads Σ_i a_i + b_i as the only thing that it can mean, Σ_i (a_i + b_i).
    """
    if node.op == "sum":
        body, counter = node.args
        if term.indices and counter.text not in term.indices:
            inner = extend(body, term)
        else:
            inner = algebra.add([body, term])
        length = counter.indices[counter.text]
        return inner and bind("sum", counter.text, length, inner, node.position)
    if node.op == "negate":
        inner = extend(node.args[0], term)
        return inner and algebra.negate(inner, node.position)
    if node.op in ("scale", "matmul"):
        inner = extend(node.args[1], term)
        return inner and algebra.multiply(node.args[0], inner)
    return None


def length_of(node: Node, vocabulary: Vocabulary) -> Length | None:
    """The length that a node such as 3, d or 2H names, if it names one."""
    count = algebra.whole_number(node)
    if count is not None:
        return ONE * count if 0 < count <= 50 else None
    if node.op == "name" and node.text in vocabulary.sizes:
        return (node.text,)
    if node.op not in ("add", "scale"):
        return None
    lengths = [length for arg in node.args if (length := length_of(arg, vocabulary))]
    if len(lengths) < len(node.args):
        return None
    if node.op == "add":
        return tuple(sorted(size for length in lengths for size in length))
    return (
        tuple(sorted(lengths[1] * len(lengths[0])))
        if node.args[0].op == "number" and len(lengths[1]) == 1
        else None
    )
