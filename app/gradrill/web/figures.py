"""Draws a problem's figures. matplotlib is slow to load, so import this only when one is wanted."""

import io
import threading
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from gradrill_graders.figures import Figure, Layer

# They differ in lightness, and markers in shape, so nothing rests on telling hues apart.
_COLOURS = ["#2f5fd0", "#d55e00", "#17703f", "#8236b8", "#8a5700", "#5a6270"]
_MARKERS = "os^Dv"
_INK = "#1d2129"
_STYLE = {
    "axes.edgecolor": "#8b909a",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "font.size": 10,
    "grid.color": "#e8e9e7",
    "svg.hashsalt": "gradrill",
    "text.color": _INK,
    "text.parse_math": False,  # an author's labels stay text
}
_GRIDS = {"heatmap", "numbers"}
_BOX = {"boxstyle": "round,pad=0.4", "facecolor": "#ebf0fc", "edgecolor": _COLOURS[0]}
_NAME: dict[str, Any] = {
    "fontsize": 9,
    "ha": "center",
    "va": "center",
    "zorder": 5,
    "path_effects": [withStroke(linewidth=3, foreground="white")],  # readable across a line
}
_lock = threading.Lock()  # matplotlib's settings and fonts are shared


@lru_cache(maxsize=128)
def svg(figure: Figure) -> str:
    with (
        _lock,
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(action="ignore"),
    ):
        canvas = Canvas((4.6, 3.4) if figure.axes else (6.2, 3.2), layout="constrained")
        _draw(canvas.add_subplot(), figure)
        if any(layer.label for layer in figure.layers):
            canvas.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
        canvas.savefig(
            text := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None}
        )
    return text.getvalue()


def _draw(axes: Axes, figure: Figure) -> None:
    kinds = {layer.kind for layer in figure.layers}
    boxes = _boxes(axes, (layer for layer in figure.layers if layer.kind == "boxes"))
    series = 0
    for layer in figure.layers:
        values = np.array(layer.values)
        if layer.kind in _GRIDS:
            _cells(axes, layer, values)
        elif layer.kind in ("contours", "shading"):
            _levels(axes, layer, values)
        elif layer.kind != "boxes":
            _series(axes, layer, values, series, boxes)
            series += 1
    axes.set(title=figure.title, xlabel=figure.x, ylabel=figure.y, axisbelow=True)
    if not kinds & {*_GRIDS, "shading"}:
        axes.margins(0.1)
        axes.grid(axis="y" if "bars" in kinds else "both")
    if figure.equal:
        axes.set_aspect("equal")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    if figure.xlim:
        axes.set(xlim=figure.xlim)
    if figure.ylim:
        axes.set(ylim=figure.ylim)
    if not figure.axes:
        axes.set_axis_off()


def _boxes(axes: Axes, layers: Iterable[Layer]) -> dict[tuple[float, ...], Patch | None]:
    boxes: dict[tuple[float, ...], Patch | None] = {}
    for layer in layers:
        axes.update_datalim(layer.values)
        for (x, y), name in zip(layer.values, layer.names, strict=False):
            text = axes.text(x, y, name, ha="center", va="center", bbox=_BOX, fontsize=9)
            boxes[x, y] = text.get_bbox_patch()
    axes.autoscale_view()
    return boxes


def _series(
    axes: Axes,
    layer: Layer,
    values: np.ndarray,
    number: int,
    boxes: dict[tuple[float, ...], Patch | None],
) -> None:
    colour, label = _COLOURS[number % len(_COLOURS)], layer.label or None
    x, y = values[:, -2], values[:, -1]
    offsets = np.full((len(values), 2), 9.0)  # of the names, in points
    match layer.kind:
        case "points":
            marker, size = _MARKERS[number % len(_MARKERS)], 36 if len(x) < 30 else 12
            axes.scatter(x, y, size, colour, marker=marker, label=label, zorder=3)
        case "curve" | "dashes":
            axes.plot(x, y, "--" if layer.kind == "dashes" else "-", color=colour, label=label)
        case "bars":
            axes.bar(x, y, 0.6, color=colour, label=label)
            axes.set_xticks(x, _padded(layer.names, len(x)))
            return
        case "arrows":
            axes.plot(values[:, ::2].ravel(), values[:, 1::2].ravel(), alpha=0)  # makes room
            axes.plot([], [], color=colour, label=label)
            for x0, y0, x1, y1 in layer.values:
                style = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.5, "shrinkA": 0}
                ends = {"patchA": boxes.get((x0, y0)), "patchB": boxes.get((x1, y1))}
                axes.annotate("", (x1, y1), (x0, y0), arrowprops=style | ends, zorder=4)
            if boxes:  # an edge is named at its middle, and a vector at its tip
                x, y = (values[:, :2] + values[:, 2:]).T / 2
            else:
                along = values[:, 2:] - values[:, :2]
                offsets = 10 * along / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-300)
    for name, across, up, offset in zip(layer.names, x, y, offsets.tolist(), strict=False):
        axes.annotate(name, (across, up), offset, textcoords="offset points", **_NAME)


def _levels(axes: Axes, layer: Layer, values: np.ndarray) -> None:
    x = np.linspace(layer.extent[0], layer.extent[1], values.shape[1])
    y = np.linspace(layer.extent[2], layer.extent[3], values.shape[0])
    if layer.kind == "shading":
        axes.contourf(x, y, values, 8, cmap="Blues")
    else:
        axes.contour(x, y, values, 9, colors="#8b909a", linewidths=0.8, linestyles="solid")


def _cells(axes: Axes, layer: Layer, values: np.ndarray) -> None:
    rows, columns = values.shape
    largest = 1.6 * np.abs(values).max() or 1  # so that the darkest cell's number can be read
    axes.pcolormesh(
        np.arange(columns + 1) - 0.5,
        np.arange(rows + 1) - 0.5,
        values,
        cmap="RdBu",
        vmin=-largest,
        vmax=largest,
        edgecolors="#d5d7d4" if values.size <= 400 else "face",
        linewidth=0.5,
    )
    axes.invert_yaxis()
    axes.set_aspect("equal" if columns <= 12 and rows <= 12 else "auto")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set_xticks(range(len(layer.names)), layer.names)
    axes.set_yticks(range(len(layer.row_names)), layer.row_names)
    if layer.kind == "numbers":
        for (row, column), value in np.ndenumerate(values):
            text = f"{value + 0:.3g}".replace("-", "−")
            axes.text(column, row, text, ha="center", va="center", fontsize=min(11, 70 / columns))


def _padded(names: tuple[str, ...], count: int) -> list[str]:
    return [*names, *map(str, range(len(names) + 1, count + 1))][:count]
