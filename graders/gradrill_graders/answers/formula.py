"""An expression that has been read, with its values at a question's sample points."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gradrill_graders.answers.comparison import Values
from gradrill_graders.answers.maths import algebra, indices
from gradrill_graders.answers.maths.evaluate import Sample, evaluate
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.maths.tree import FITTING, ONE, Extent, Length, Node


@dataclass(frozen=True)
class Formula:
    """Its values are computed once, and only if its shape does not already settle the matter."""

    text: str
    node: Node
    samples: list[Sample]
    points: int
    known: list[Array] | None = None  # its arrays, if they follow from another formula's

    @cached_property
    def arrays(self) -> list[Array]:
        return self.known or [evaluate(self.node, sample) for sample in self.samples]

    @cached_property
    def values(self) -> Values:
        flattened = []
        for sample, array in zip(self.samples, self.arrays, strict=True):
            shape = [3, self.points // len(self.samples), *array.shape[2:]]
            shape[2 : 2 + len(self.ranges)] = map(sample.size, self.ranges)
            flattened.append(np.broadcast_to(array, shape).reshape(*shape[:2], -1))
        return Values(flattened)

    @property
    def ranges(self) -> list[Length]:
        """Of its free indices, whose letters do not matter."""
        return [self.node.indices[index] for index in sorted(self.node.indices)]

    def transposed(self) -> "Formula":
        return self._reshaped(self.node.extent.transposed, [array.mT for array in self.arrays])

    def aligned_with(self, key: "Formula") -> tuple["Formula", "Formula"]:
        """Gives I its size, lets 0 be the zero of any shape, and lets a list lie either way up.
        A formula for an entry, or for a row, meets a whole array as that array."""
        if len(self.ranges) != len(key.ranges):
            typed, whole = self.as_array(key), key.as_array(self)
            if not typed.ranges and not whole.ranges:
                return typed.aligned_with(whole)
        own, wanted = self.node.extent, key.node.extent
        if own == wanted:
            return self, key
        if own == FITTING and wanted.is_square:
            return self._identity(wanted), key
        if wanted == FITTING and own.is_square:
            return self, key._identity(own)
        if algebra.whole_number(self.node) == 0:
            return self._reshaped(wanted, [np.zeros_like(array) for array in key.arrays]), key
        if own == wanted.transposed and (self._is_list or key._is_list):
            return self.transposed(), key
        return self, key

    def as_array(self, other: "Formula") -> "Formula":
        """Runs the free indices over rows and columns, in alphabetical order. If only the order in
        which they are written gives the other's shape, as with r_k h_j, that must be meant."""
        letters = "".join(sorted(self.node.indices))
        if not indices.lists(self.node, letters):
            return self
        node = indices.table(self.node, letters)
        written = indices.table(self.node, "".join(self.node.indices))
        fits = written.extent == other.node.extent != node.extent
        return replace(self, node=written if fits else node, known=None)

    @property
    def _is_list(self) -> bool:
        return self.node.op == "grid" and self.node.extent.rows == ONE

    def _identity(self, extent: Extent) -> "Formula":
        identities = [np.eye(sample.size(extent.rows)) for sample in self.samples]
        return self._reshaped(extent, list(map(np.multiply, self.arrays, identities)))

    def _reshaped(self, extent: Extent, arrays: list[Array]) -> "Formula":
        return replace(self, node=replace(self.node, extent=extent), known=arrays)
