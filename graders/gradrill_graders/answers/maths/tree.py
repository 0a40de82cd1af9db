"""The two trees: syntax as it was written, and nodes with a meaning and a shape."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from gradrill_graders.answers.maths import limits
from gradrill_graders.verdicts import Unreadable


class Syntax(NamedTuple):
    """A token (its kind in capitals), or a rule of the grammar with its parts."""

    kind: str
    text: str
    position: int
    gap: str = ""  # the white space before it
    parts: tuple["Syntax", ...] = ()
    depth: int = 0


# A length is a sorted sum of named sizes and ones, so stacking adds lengths: 2H is ("H", "H").
# Lengths are compared as written, so two sizes never agree by coincidence.
Length = tuple[str, ...]
ONE: Length = ("1",)
_LARGE_SIZE = 7  # stands for a named size when cost is estimated


def show_length(length: Length) -> str:
    counts = Counter(length)
    ones = counts.pop("1", 0)
    named = [f"{count if count > 1 else ''}{name}" for name, count in counts.items()]
    return "+".join([*named, str(ones)] if ones else named)


def _estimate(length: Length) -> int:
    ones = length.count("1")
    return ones + _LARGE_SIZE * (len(length) - ones)


class Extent(NamedTuple):
    """The shape of a value. A scalar is 1×1 and a vector is a column."""

    rows: Length
    columns: Length

    @property
    def is_scalar(self) -> bool:
        return self == SCALAR

    @property
    def is_column(self) -> bool:
        return self.columns == ONE != self.rows

    @property
    def is_vector(self) -> bool:
        return (self.rows == ONE) != (self.columns == ONE)

    @property
    def is_square(self) -> bool:
        return self.rows == self.columns != ONE

    @property
    def transposed(self) -> "Extent":
        return Extent(self.columns, self.rows)

    def __str__(self) -> str:
        lengths = (show_length(length) for length in self)
        return "×".join(f"({length})" if "+" in length else length for length in lengths)

    def describe(self) -> str:
        if self == FITTING:
            return "a multiple of the identity"
        return "a scalar" if self.is_scalar else str(self)


SCALAR = Extent(ONE, ONE)
# A multiple of the identity whose size is not yet known. It is computed as that multiple.
FITTING = Extent(("?",), ("?",))


@dataclass(frozen=True, slots=True)
class Node:
    op: str
    args: tuple["Node", ...]
    text: str  # a number's digits, a name, a function or an index
    extent: Extent
    position: int
    indices: Mapping[str, Length]  # those not yet summed, with their ranges
    misfit: str  # why the shapes do not fit, if they do not; such a node has no value
    constant: bool
    depth: int
    entries: int
    work: int  # entries computed at one sample point
    size: int  # nodes, counting a shared one each time that it is used


def make(
    op: str,
    position: int,
    *args: Node,
    text: str = "",
    extent: Extent = SCALAR,
    indices: Mapping[str, Length] | None = None,
    misfit: str = "",
    variable: bool = False,
    cost: int = 1,
) -> Node:
    """Builds a node, refusing one that would be too costly to compute."""
    depth, work, size, earlier = 0, 0, 1, ""
    free: dict[str, Length] = {}
    for arg in args:
        depth, work, earlier = max(depth, arg.depth), work + arg.work, earlier or arg.misfit
        size += arg.size
        variable = variable or not arg.constant
        for index, length in arg.indices.items():
            if free.setdefault(index, length) != length:
                ranges = f"{show_length(free[index])} and {show_length(length)}"
                misfit = misfit or f"The index {index} cannot run over both {ranges}."
    if len(free) > limits.MAX_INDICES:
        raise Unreadable(f"Use at most {limits.MAX_INDICES} indices at once.", position=position)
    if depth >= limits.MAX_DEPTH:
        raise Unreadable(limits.TOO_DEEP, position=position)
    if size > limits.MAX_NODES:
        raise Unreadable(limits.TOO_LONG, position=position)
    free = free if indices is None else dict(indices)
    entries = 1
    if free or extent != SCALAR:
        entries = prod(map(_estimate, (*extent, *free.values())))
        if entries > limits.MAX_ENTRIES:
            raise Unreadable(limits.TOO_LARGE, position=position)
    work += cost * max([entries, *(arg.entries for arg in args)])
    misfit = earlier or misfit
    return Node(
        op, args, text, extent, position, free, misfit, not variable, depth + 1, entries, work, size
    )
