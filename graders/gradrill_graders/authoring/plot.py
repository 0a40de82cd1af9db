"""Figures, as data. Whoever shows the problem draws them.

    plot.figure("Two classes of points", plot.points(A, "class 0"), plot.points(B, "class 1"))

Positions are arrays of shape (n, 2). Labels are plain text, so write x₁ and σ², not LaTeX.
"""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from gradrill_graders.figures import Figure, Layer

_GRID = 41
Span = tuple[float, float]


def figure(
    alt: str,
    *layers: Layer,
    title: str = "",
    x: str = "",
    y: str = "",
    equal: bool = False,
    axes: bool = True,
    xlim: Span | None = None,
    ylim: Span | None = None,
) -> Figure:
    """`alt` stands in for the picture, and must not give away the answer.

    `x` and `y` label the axes, and `equal` gives both one scale. A diagram has `axes=False`.
    """
    limits = {name: _rounded(span or ()) for name, span in (("xlim", xlim), ("ylim", ylim))}
    fields = {"alt": alt, "title": title, "x": x, "y": y, "equal": equal, "axes": axes}
    return msgspec.convert({**fields, **limits, "layers": msgspec.to_builtins(layers)}, Figure)


def points(at: ArrayLike, label: str = "", names: Iterable[str] = ()) -> Layer:
    """`label` is for the legend, and `names` are written beside the points."""
    return Layer("points", _rows(at), label, _words(names))


def curve(x: ArrayLike, y: ArrayLike, label: str = "", *, dashed: bool = False) -> Layer:
    return Layer("dashes" if dashed else "curve", _rows(np.c_[x, y]), label)


def arrows(start: ArrayLike, end: ArrayLike, label: str = "", names: Iterable[str] = ()) -> Layer:
    """One start may serve several ends."""
    starts, ends = np.broadcast_arrays(np.atleast_2d(start), np.atleast_2d(end))
    return Layer("arrows", _rows(np.c_[starts, ends], 4), label, _words(names))


def boxes(at: ArrayLike, names: Iterable[str]) -> Layer:
    """The nodes of a diagram. An arrow that starts or ends at one stops at its edge."""
    return Layer("boxes", _rows(at), names=_words(names))


def bars(heights: ArrayLike, names: Iterable[str] = (), label: str = "") -> Layer:
    return Layer("bars", _rows(np.c_[np.arange(np.size(heights)), heights]), label, _words(names))


def contours(
    function: Callable[[np.ndarray], ArrayLike], xlim: Span, ylim: Span, *, filled: bool = False
) -> Layer:
    """`function` takes positions, and gives a value for each."""
    x, y = np.meshgrid(np.linspace(*xlim, _GRID), np.linspace(*ylim, _GRID))
    values = np.reshape(function(np.c_[x.ravel(), y.ravel()]), x.shape)
    extent = _rounded([*xlim, *ylim])
    return Layer("shading" if filled else "contours", _rows(values, _GRID), extent=extent)


def heatmap(
    values: ArrayLike,
    rows: Iterable[str] = (),
    columns: Iterable[str] = (),
    *,
    numbers: bool = True,
) -> Layer:
    """A matrix as shaded cells, which show their `numbers` or not."""
    matrix = np.atleast_2d(values)
    cells = _rows(matrix, matrix.shape[1])
    return Layer("numbers" if numbers else "heatmap", cells, "", _words(columns), _words(rows))


def _rows(values: Any, width: int = 2) -> tuple[tuple[float, ...], ...]:
    rows = np.atleast_2d(np.asarray(values, dtype=float))
    if rows.ndim != 2 or rows.shape[1] != width or not rows.size or not np.isfinite(rows).all():
        raise ValueError(f"Expected finite numbers of shape (n, {width}), not {rows.shape}.")
    return tuple(map(_rounded, rows.tolist()))


def _words(names: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, names))


def _rounded(numbers: Iterable[float]) -> tuple[float, ...]:
    return tuple(float(f"{number:.4g}") for number in numbers)
