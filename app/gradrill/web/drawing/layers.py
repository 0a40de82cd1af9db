"""Each kind of layer, and the names beside its marks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from gradrill.base.printable import printable
from gradrill_graders.figures import Layer

CELLS = {"heatmap", "numbers"}
GREY, INK = "#8b909a", "#1d2129"
# They differ in lightness, and markers in shape, so nothing rests on telling hues apart.
_COLOURS = ["#2f5fd0", "#d55e00", "#17703f", "#8236b8", "#8a5700", "#5a6270"]
_MARKERS = "os^Dv"
_BOX = {"boxstyle": "round,pad=0.35", "fc": "#ebf0fc", "ec": _COLOURS[0], "lw": 1.3}
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
_AROUND = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1.4), (0, -1.4)]) / 2**0.5
_SMALLEST = 8

Boxes = dict[tuple[float, ...], Patch | None]  # by position
Name = tuple[str, np.ndarray, np.ndarray]  # with its place, and the way that its arrow points


def fitted(text: str, size: float, room: float, key: str = "s") -> dict[str, Any]:
    """A text's arguments. If it is too wide for its `room` it shrinks, and then is cut short."""
    lines = printable(text).split("\n")[:6]
    widths = [_ems(line) for line in lines]
    size = min(size, max(room / (max(widths) or 1), _SMALLEST))
    for number, width in enumerate(widths):
        if size * width > room + 1:
            lines[number] = lines[number][: int(len(lines[number]) * room / size / width)] + "…"
    return {key: "\n".join(lines), "fontsize": size}


def _ems(line: str) -> float:
    font = FontProperties(size=100)
    return text_to_path.get_text_width_height_descent(line, font, False)[0] / 100 if line else 0


def draw_layers(axes: Axes, layers: Sequence[Layer]) -> list[Name]:
    """Gives the names, which can be placed only once the page is laid out."""
    boxes: Boxes = {}
    series = []
    for layer in layers:
        if layer.kind in CELLS:
            _cells(axes, layer)
        elif layer.kind in ("contours", "shading"):
            _levels(axes, layer)
        elif layer.kind == "boxes":
            axes.plot(*np.transpose(layer.values), alpha=0)  # makes room
            for (x, y), name in zip(layer.values, layer.names, strict=False):
                words = fitted(name or " ", 13, 280)
                text = axes.annotate(words.pop("s"), (x, y), ha="center", va="center", **words)
                text.set_bbox(_BOX)
                boxes[x, y] = text.get_bbox_patch()
        else:
            series.append(layer)
    return [name for n, layer in enumerate(series) for name in _series(axes, layer, n, boxes)]


def _series(axes: Axes, layer: Layer, number: int, boxes: Boxes) -> list[Name]:
    # matplotlib leaves a label that starts with an underscore out of the legend.
    label = fitted(" ".join(layer.label.split()), 14, 420)["s"]
    label = "\N{ZERO WIDTH SPACE}" * label.startswith("_") + label
    style: dict[str, Any] = {"color": _COLOURS[number % len(_COLOURS)], "label": label}
    places = values = np.array(layer.values)
    ways = np.zeros((len(values), 2))
    x, y = values[:, -2:].T
    if layer.kind == "points":
        marker = _MARKERS[number % len(_MARKERS)]
        axes.plot(x, y, marker, ms=9.5 if len(x) < 30 else 6, mew=0, zorder=3, **style)
    elif layer.kind == "bars":
        axes.bar(x, y, 0.6, **style)
        names = [*layer.names, *map(str, range(len(layer.names) + 1, len(x) + 1))]
        _name_ticks(axes.xaxis, x.tolist(), names, 380 / len(x))
        return []
    elif layer.kind == "arrows":
        axes.update_datalim(values.reshape(-1, 2))
        axes.plot([], [], "->", **style)  # for the legend
        for x0, y0, x1, y1 in layer.values:
            ends: dict[str, Any] = {"patchA": boxes.get((x0, y0)), "patchB": boxes.get((x1, y1))}
            ends |= {"shrinkA": 0, "shrinkB": 0, "arrowstyle": "-|>,head_length=7,head_width=3"}
            arrow = FancyArrowPatch((x0, y0), (x1, y1), color=style["color"], lw=2, **ends)
            axes.add_artist(arrow).set(zorder=4, in_layout=False)
        # An edge is named at its middle, and a vector at its tip.
        places, ways = values[:, 2:], values[:, 2:] - values[:, :2]
        if boxes:
            places, ways = places - ways / 2, 0 * ways
    else:
        axes.plot(x, y, "--" if layer.kind == "dashes" else "-", **style)
    return list(zip(layer.names, places, ways, strict=False))


def draw_names(axes: Axes, names: list[Name]) -> None:
    """Each goes on the first side of its place where it covers no other name or named place."""
    pixels, page = axes.transData.transform, np.array(axes.figure.bbox.max)
    names = [name for name in names if axes.bbox.padded(0.5).contains(*pixels(name[1]))]
    taken = np.array([(*pixels(place), 5, 5) for _, place, _ in names])  # centres and reaches
    for number, (name, place, way) in enumerate(names):
        text = axes.text(0, 0, gid=f"name-{number}", zorder=5, **fitted(name, 14, 300), **_CENTRED)
        reach, at = np.divide(text.get_window_extent().size, 2), pixels(place)
        way = pixels(place + way) - at
        sides = np.vstack([way / np.hypot(*way), _AROUND]) if way.any() else _AROUND
        centres = (at + 7 * sides + reach * (1.5 * sides).clip(-1, 1)).clip(reach, page - reach)
        overlaps = (reach + taken[:, 2:] - abs(centres[:, None] - taken[:, :2])).clip(0)
        centre = centres[(overlaps.prod(axis=2).sum(axis=1) // 8).argmin()]
        taken = np.vstack([taken, (*centre, *reach)])
        text.set(position=centre / page, transform=axes.figure.transSubfigure)


def _levels(axes: Axes, layer: Layer) -> None:
    values = np.array(layer.values)
    x = np.linspace(layer.extent[0], layer.extent[1], values.shape[1])
    y = np.linspace(layer.extent[2], layer.extent[3], values.shape[0])
    # A rough grid gets fewer levels and is drawn in pixels, which bounds the image's size.
    roughness = sum(abs(np.diff(values, axis=axis)).sum() for axis in (0, 1))
    is_rough = roughness > 1000 * np.ptp(values)
    levels = MaxNLocator(2 if is_rough else 14, steps=[1, 2, 5, 10])
    if layer.kind == "shading":
        drawn = axes.contourf(x, y, values, locator=levels, cmap="Blues")
    else:
        drawn = axes.contour(x, y, values, locator=levels, colors=GREY, linestyles="solid")
        drawn.set_linewidth(1.1)
    drawn.set(rasterized=is_rough, zorder=1)


def _cells(axes: Axes, layer: Layer) -> None:
    values = np.array(layer.values)
    (rows, columns), is_small = values.shape, values.size <= 400
    reach = abs(values).max() or 1
    shades = colormaps["RdBu"](0.5 + 0.3 * values / reach)  # the middle, where text can be read
    x, y = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    axes.pcolormesh(x, y, shades, ec="#d5d7d4", lw=0.8 * is_small, rasterized=not is_small)
    axes.yaxis.set_inverted(True)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=6)
    width, height = 380 / columns, 260 / rows
    if max(rows, columns) <= 12:
        axes.set_aspect("equal")
        width = height = min(width, height)
    _name_ticks(axes.xaxis, range(columns), layer.names, width)
    _name_ticks(axes.yaxis, range(rows), layer.row_names, height)
    if layer.kind == "numbers":
        texts = [f"{value + 0:.3g}".replace("-", "−") for value in values.ravel().tolist()]
        size = min(16, 0.7 * height, 1.45 * width / max(map(len, texts)))
        for (row, column), text in zip(np.ndindex(rows, columns), texts, strict=True):
            axes.text(column, row, text, fontsize=size, **_CENTRED)


def _name_ticks(axis: Axis, places: Sequence[float], names: Sequence[str], gap: float) -> None:
    """Names that are `gap` pixels apart. Where that is too close, only some are shown."""
    is_across = axis is axis.axes.xaxis
    needed = 14 * min(max(map(_ems, map(printable, names)), default=0), 2.5) if is_across else 14
    step = int(needed / gap) + 1
    shown = list(zip(places, names, strict=False))[::step]
    labels = [fitted(name, 14, 0.9 * gap * step if is_across else 110) for _, name in shown]
    size = min((label["fontsize"] for label in labels), default=14)
    axis.set_ticks([at for at, _ in shown], [label["s"] for label in labels], fontsize=size)
