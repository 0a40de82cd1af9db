"""Compares two formulas by their values. Each test gives True, False, or None if it cannot tell."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from gradrill_graders.answers.maths import algebra, limits
from gradrill_graders.answers.maths.evaluate import FIRST_INDEX
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.maths.indices import as_array
from gradrill_graders.answers.maths.tree import FITTING, Node
from gradrill_graders.answers.working.chains import Case
from gradrill_graders.answers.working.worlds import Undecided, World

Scene = Sequence[World]  # one for each draw of the sizes
Pairs = list[tuple[Array, Array]]  # for each world, with the axes (copy, point, entry)

_TOLERANCE = 1e-6  # of the largest entry
_NOISE = 100  # how many times the drift of the noise copies is allowed
_SHARP = 1e-2  # a point that allows more than this confirms nothing
_ENOUGH = 3  # points


def is_zero(node: Node) -> bool:
    return algebra.whole_number(node) == 0 or (node.op, node.text) == ("filled", "zeros")


def aligned(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    """The ways to give them one shape. 0 and I fit any, and an entry can stand for its array."""
    if left.misfit or right.misfit:
        return
    left, right = algebra.fit(left, right.extent), algebra.fit(right, left.extent)
    shared = left.indices.keys() & right.indices.keys()
    if left.extent == right.extent or is_zero(left) or is_zero(right):
        if all(left.indices[index] == right.indices[index] for index in shared):
            yield left, right
    elif FITTING not in (left.extent, right.extent) and not (left.indices and right.indices):
        for one in arrays(left):
            yield from ((one, two) for two in arrays(right) if one.extent == two.extent)


def arrays(node: Node) -> Iterator[Node]:
    """The whole arrays that a formula for one entry could stand for."""
    for letters in permutations(sorted(node.indices)):
        if not (whole := as_array(node, "".join(letters))).indices:
            yield whole


def pairs(scene: Scene, left: Node, right: Node, case: Case | None = None) -> Pairs:
    letters = sorted(left.indices.keys() | right.indices.keys())
    if len(letters) > limits.MAX_INDICES:
        raise Undecided(f"Use at most {limits.MAX_INDICES} indices at once.")
    found = []
    for world in scene:
        one, two = (
            _spread(world.of(node), sorted(node.indices), letters) for node in (left, right)
        )
        shape = [3, world.points, *np.broadcast_shapes(one.shape, two.shape)[2:]]
        for place, letter in enumerate(letters, FIRST_INDEX):
            shape[place] = world.sample.size({**left.indices, **right.indices}[letter])
        one, two = (
            np.broadcast_to(value, shape).reshape(3, world.points, -1) for value in (one, two)
        )
        if case:
            places = np.indices(shape[2:]).reshape(len(shape) - 2, -1)
            kept = (
                places[letters.index(case.first)] == places[letters.index(case.second)]
            ) == case.equal
            one, two = one[..., kept], two[..., kept]
        found.append((one, two))
    return found


def _spread(value: Array, own: list[str], letters: list[str]) -> Array:
    """Moves each index to its axis among all the letters."""
    if own == letters[: len(own)]:
        return value
    sources = range(FIRST_INDEX, FIRST_INDEX + len(own))
    return np.moveaxis(value, sources, [FIRST_INDEX + letters.index(letter) for letter in own])


def agree(values: Pairs) -> bool | None:
    confirmed = refuted = 0
    for one, two in values:
        scale = np.maximum(np.abs(one[0]), np.abs(two[0])).max(-1)
        noise = (np.abs(one[1:] - one[0]) + np.abs(two[1:] - two[0])).max((0, -1))
        error, allowed = np.abs(one[0] - two[0]).max(-1), _TOLERANCE * scale + _NOISE * noise
        # Comparisons with NaN are false, so an undefined value neither refutes nor confirms.
        refuted += int((error > allowed).sum())
        confirmed += int(((error <= allowed) & (allowed <= _SHARP * np.maximum(scale, 1))).sum())
    if refuted > (confirmed >= 3 * _ENOUGH):  # one point in many may have straddled a kink
        return False
    return True if confirmed >= _ENOUGH else None


def equal(scene: Scene, left: Node, right: Node, case: Case | None = None) -> bool | None:
    return best(agree(pairs(scene, *pair, case)) for pair in aligned(left, right))


def vanishes(scene: Scene, node: Node) -> bool | None:
    return equal(scene, node, algebra.number(0, 0))


def best(outcomes: Iterator[bool | None]) -> bool | None:
    """True if any is, and False only if all are."""
    found: bool | None = False
    for outcome in outcomes:
        if outcome:
            return True
        found = None if outcome is None else found
    return found


def same(scene: Scene, left: Node, right: Node) -> bool:
    """Whether they are known to be the same array, however their indices are named."""
    try:
        wholes = ((one, two) for one in arrays(left) for two in arrays(right))
        return any(one.extent == two.extent and equal(scene, one, two) for one, two in wholes)
    except Undecided:
        return False


def ratios(values: Pairs) -> list[Array]:
    """At each point, the factor that takes the first nearest to the second."""
    return [
        (one[0] * two[0]).sum(-1, keepdims=True) / (one[0] ** 2).sum(-1, keepdims=True)
        for one, two in values
    ]


def scaled(values: Pairs, factors: Sequence[Array | float]) -> Pairs:
    return [(one * factor, two) for (one, two), factor in zip(values, factors, strict=True)]


def number_between(values: Pairs) -> float | None:
    """The number, other than 0, that takes the first to the second at every point."""
    found = np.concatenate(ratios(values)).ravel()
    found = np.sort(found[np.isfinite(found)])
    factor = float(found[found.size // 2]) if found.size else 0
    return (
        factor
        if abs(factor) > _TOLERANCE and agree(scaled(values, [factor] * len(values)))
        else None
    )


def changes(before: Pairs, after: Pairs) -> Pairs:
    """From one scene to another. A copy's noise would cancel if it met itself."""
    return [
        (a1 - b1[[0, 2, 1]], a2 - b2[[0, 2, 1]])
        for (b1, b2), (a1, a2) in zip(before, after, strict=True)
    ]
