"""Draws the seeded points at which expressions are compared.

Points cover each symbol's whole domain. Most are of moderate size, spread evenly and with both
signs; one in six is tiny or huge, to find a kink or a cap far from the origin. Arrays are drawn
three times, so that each size is both odd and even and no number can stand in for n. The last
draw puts the sizes in another order, if the key allows one. No two named sizes are equal, and no
matrix is symmetric unless it is declared to be.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations, islice, permutations

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import ArrayLike

from gradrill_graders.answers.maths import calculus, limits
from gradrill_graders.answers.maths.evaluate import Sample, evaluate, stacked
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.symbols import ARRAY_POINTS, SCALAR_POINTS, Declarations

SEED = 20_190_410
# For each draw, from the smallest size up. Every column changes parity within the first two.
_SIZES = ((3, 5, 6, 7, 8, 9), (4, 6, 7, 8, 9, 10), (6, 7, 8, 9, 10, 11))
USUAL_DRAWS = 2  # those in the order that suits the key
_ORDERS_TRIED = 24

Order = tuple[str, ...]  # named sizes, from the largest to the smallest


def moderate_count(points: int) -> int:
    """How many points come before the extreme ones."""
    return points - points // 6


def usual_orders(declared: Declarations) -> list[Order]:
    """In the first, data outnumber features, so that XᵀX has an inverse."""
    sizes = sorted(declared.vocabulary.sizes, key=lambda size: size not in ("n", "N"))
    return list(islice(permutations(sizes), _ORDERS_TRIED))


@lru_cache(maxsize=64)
def other_orders(declared: Declarations, usual: Order) -> list[Order]:
    """From the least like the usual one. Orthonormal columns must stay fewer than their rows."""
    extents = declared.vocabulary.extents
    fixed = [
        {*extents[name].rows, *extents[name].columns}
        for name, symbol in declared.symbols.items()
        if symbol.domain == "orthonormal"
    ]

    def swapped(order: Order) -> list[set[str]]:
        return [{a, b} for a, b in combinations(order, 2) if usual.index(a) > usual.index(b)]

    allowed = [
        order
        for order in permutations(usual)
        if not any(pair <= sizes for pair in swapped(order) for sizes in fixed)
    ]
    return sorted(allowed, key=lambda order: -len(swapped(order)))[:_ORDERS_TRIED]


def draw_samples(
    declared: Declarations, usual: Order = (), other: Order = (), held: frozenset[str] = frozenset()
) -> list[Sample]:
    """Each symbol in `held` has the same value at points 0 and 1, at 2 and 3, and so on."""
    draws = 1 if declared.vocabulary.points == SCALAR_POINTS else len(_SIZES)
    return [_draw(declared, n, usual if n < USUAL_DRAWS else other, held) for n in range(draws)]


@lru_cache(maxsize=256)
def _draw(declared: Declarations, number: int, order: Order, held: frozenset[str]) -> Sample:
    vocabulary = declared.vocabulary
    rng = default_rng(SEED + number)
    points = SCALAR_POINTS if vocabulary.points == SCALAR_POINTS else ARRAY_POINTS
    sizes = dict(zip(reversed(order), _SIZES[number], strict=False))
    sample = Sample(
        {name: stacked(size) for name, size in sizes.items()}, sizes, vocabulary.functions
    )
    for name, symbol in declared.symbols.items():
        extent = vocabulary.extents[name]
        if name in declared.definitions or (name in sizes and extent.is_scalar):
            continue
        shape = (points // 2 if name in held else points, *map(sample.size, extent))
        if name in vocabulary.classes:
            values = np.floor(1 + rng.random(shape) * sample.size(vocabulary.classes[name]))
        elif extent.is_scalar:
            values = _scalars(rng, symbol.domain, shape[0]).reshape(shape)
        else:
            values = _arrays(rng, symbol.domain, shape)
        values = values.repeat(points // shape[0], axis=0)
        sample.values[name] = values.reshape(1, points, *[1] * limits.MAX_INDICES, *shape[1:])
    for name, node in declared.definitions.items():
        sample.values[name] = evaluate(node, sample)
    return sample


def sample_at(declared: Declarations, given: Mapping[str, ArrayLike]) -> Sample:
    """The one point at which symbols have these values. Sizes follow from their shapes."""
    vocabulary, values, sizes = declared.vocabulary, {}, {}
    for name, value in given.items():
        array = np.asarray(value, dtype=float)
        matrix = array if array.ndim == 2 else array.reshape(-1, 1)
        values[name] = stacked(matrix)
        for length, size in zip(vocabulary.extents[name], matrix.shape, strict=True):
            if len(length) == 1 and length[0] in vocabulary.sizes:
                sizes[length[0]] = size
    values |= {name: stacked(size) for name, size in sizes.items()}
    sample = Sample(values, sizes, vocabulary.functions)
    for name, node in declared.definitions.items():
        if calculus.names(node) <= values.keys():
            values[name] = evaluate(node, sample)
    return sample


def _spread(rng: Generator, count: int) -> Array:
    """One number from each equal part of (0, 1), in a random order."""
    return (rng.permutation(count) + rng.random(count)) / count


def _scalars(rng: Generator, domain: str, count: int) -> Array:
    extremes = count - moderate_count(count)
    moderate = _from_quantiles(_spread(rng, count - extremes), domain, extreme=False)
    return np.concatenate([moderate, _from_quantiles(_spread(rng, extremes), domain, extreme=True)])


def _from_quantiles(u: Array, domain: str, *, extreme: bool) -> Array:
    match domain:
        case "sign":
            return np.where(u < 0.5, -1.0, 1.0)
        case "binary":
            return np.where(u < 0.5, 0.0, 1.0)
        case "count":
            return np.floor(1 + u * (40 if extreme else 9))
        case "integer":
            return np.floor(-20 + 60 * u if extreme else -3 + 12 * u)
        case "probability":
            return 1 / (1 + np.exp((2 * u - 1) * 10)) if extreme else 0.03 + 0.94 * u
        case "positive" | "negative":
            size = 1000 ** (2 * u - 1) if extreme else 4 ** (2 * u - 1)
            return size if domain == "positive" else -size
    side = 2 * u - 1
    if extreme:  # a quarter are tiny, and the rest run from 4 to 1000
        return np.asarray(
            np.sign(side) * 10 ** np.interp(abs(side), [0, 0.25, 0.26, 1], [-4, -1, 0.6, 3])
        )
    return np.asarray(np.sign(side) * (0.05 + abs(side) + 3 * side**2))


def _arrays(rng: Generator, domain: str, shape: tuple[int, ...]) -> Array:
    points, rows, columns = shape
    if domain in ("sign", "binary", "count", "integer", "probability", "positive", "negative"):
        moderate, extreme = np.split(rng.random(shape), [moderate_count(points)])
        return np.concatenate(
            [
                _from_quantiles(moderate, domain, extreme=False),
                _from_quantiles(extreme, domain, extreme=True),
            ]
        )
    normal = rng.standard_normal(shape)
    match domain:
        case "symmetric":
            return (normal + normal.mT) / 2
        case "spd":
            return normal @ normal.mT / rows + 0.3 * np.eye(rows)
        case "diagonal":
            return normal * np.eye(rows)
        case "orthonormal":
            q = np.linalg.qr(normal if rows >= columns else normal.mT).Q
            q = q * rng.choice([-1.0, 1.0], (points, 1, q.shape[-1]))
            return np.asarray(q if rows >= columns else q.mT)
        case "distribution":
            weights = np.exp(normal)
            return np.asarray(weights / weights.sum(-2 if columns == 1 else -1, keepdims=True))
    scales = np.where(np.arange(points) < moderate_count(points), 0.8, 5.0)
    return normal * scales[:, None, None]
