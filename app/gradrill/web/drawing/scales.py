"""What each axis spans, and where its ticks go."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import count

import numpy as np

from gradrill.web.drawing.elements import measure
from gradrill_graders.figures import Figure, Layer

CELLS = ("heatmap", "numbers")
FIELDS = ("contours", "shading")
BAR = 0.6
Span = tuple[float, float]
Ticks = list[tuple[float, str]]
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+")


def limits(figure: Figure) -> np.ndarray:
    """The data's positions at the bottom left and at the top right."""
    corners, edges = (
        np.concatenate(each) for each in zip(*map(_reach, figure.layers), strict=True)
    )
    spans = []
    for axis in (0, 1):
        low, high = widened(corners[:, axis].min(), corners[:, axis].max())
        margin = (high - low) * (0.08)
        flush = edges[:, axis]
        spans.append((low - margin * (low not in flush), high + margin * (high not in flush)))
    if any(layer.kind in CELLS for layer in figure.layers):
        spans[1] = spans[1][::-1]
    elif figure.equal:  # so that flat data is not drawn as a sliver
        least = 0.4 * max(high - low for low, high in spans)
        spans = [(min(a, (a + b - least) / 2), max(b, (a + b + least) / 2)) for a, b in spans]
    return np.array([widened(*(figure.xlim or spans[0])), widened(*(figure.ylim or spans[1]))]).T


def _reach(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    """Positions that must be in view, and those of them that need no margin."""
    if layer.kind in FIELDS:
        corners = np.reshape(layer.extent, (2, 2)).T
        return corners, corners
    if layer.kind in CELLS:
        corners = np.array([(0, 0), (len(layer.values[0]), len(layer.values))]) - 0.5
        return corners, corners
    at = np.reshape(layer.values, (-1, 2))
    if layer.kind == "bars":
        return np.r_[at - (BAR / 2, 0), at * (1, 0) + (BAR / 2, 0)], np.array([(np.nan, 0)])
    return at, at[:0]


def widened(start: float, end: float) -> Span:
    if abs(end - start) > max(1e-9 * abs(start), 1e-100):
        return start, end
    half = abs(start) / 10 if abs(start) > 1e-90 else 1
    return start - half, start + half


def multiples(start: float, end: float, least: float) -> Iterator[list[Decimal]]:
    """The multiples in a span of each round step, from the first that is at least `least`."""
    low, high = sorted((start, end))
    for power in count(math.floor(math.log10(least))):
        for digit in (1, 2, 5):
            if (step := digit * 10.0**power) >= least:
                first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
                yield [Decimal(f"{n * digit}e{power}") for n in range(first, last + 1)]


def ticks(start: float, end: float, least: float, ems: float = math.inf) -> Ticks:
    """Round values at least `least` apart, whose labels fit side by side in `ems`."""
    found: Ticks = []
    for values in multiples(start, end, least):
        if not values:
            break
        plain = 1e-3 <= max(abs(start), abs(end)) < 1e6
        found = [(float(value), _label(value, plain)) for value in values]
        widest = max(measure(label)[0] for _, label in (found[0], found[-1], found[len(found) > 1]))
        if len(found) < 3 or (widest + 0.2) * (len(found) - 1) <= ems:
            break
    return found


def _label(value: Decimal, plain: bool) -> str:
    if plain:
        return f"{value:f}".replace("-", "−")
    digits, power = f"{value.normalize():e}".split("e")
    return f"{digits.replace('-', '−')}×10{power.translate(_RAISED)}" if value else "0"


def named_ticks(figure: Figure) -> tuple[Ticks | None, Ticks | None]:
    """Bars and cells have names in place of numbers."""
    for layer in reversed(figure.layers):
        if layer.kind in CELLS:
            return list(enumerate(layer.names)), list(enumerate(layer.row_names))
        if layer.kind == "bars":
            names = dict(enumerate(layer.names))
            return [(x, names.get(n, str(n + 1))) for n, (x, _) in enumerate(layer.values)], None
    return None, None
