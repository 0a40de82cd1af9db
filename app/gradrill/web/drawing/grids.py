"""Layers that hold a grid of values: contours, shading and cells."""

from collections import defaultdict
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from contourpy import contour_generator

from gradrill.web.drawing.elements import add, path, write
from gradrill.web.drawing.frame import GREY, Frame
from gradrill.web.drawing.scales import multiples, widened
from gradrill_graders.figures import Layer

# ColorBrewer's Blues, and the middle of its RdBu, on which dark text can be read.
_BLUES = "f7fbff deebf7 c6dbef 9ecae1 6baed6 4292c6 2171b5 08519c 08306b"
_SIGNED = "d6604d f4a582 fddbc7 f7f7f7 d1e5f0 92c5de 4393c3"
_SHADES = 64


def field(plot: Element, frame: Frame, layer: Layer) -> None:
    values = np.array(layer.values)
    start, end = frame(np.reshape(layer.extent, (2, 2)).T)
    cell = (end - start) / (np.array(values.shape[::-1]) - 1)
    tracer = contour_generator(
        z=values, line_type="ChunkCombinedOffset", fill_type="ChunkCombinedOffset"
    )

    def outline(traced: Any) -> str:
        (points,), (offsets,) = traced
        return "" if points is None else path(start + points * cell, np.diff(offsets).tolist())

    levels = _levels(values)
    if layer.kind == "contours":
        lines = "".join(outline(tracer.lines(level)) for level in levels)
        add(plot, "path", d=lines, fill="none", stroke=GREY, stroke_width=1.1)
        return
    for number, level in enumerate([-np.inf, *levels]):  # each lies on the last, with no seam
        shade = _ramp(_BLUES)[round(_SHADES * (number + 0.5) / (len(levels) + 1))]
        add(plot, "path", d=outline(tracer.filled(level, np.inf)), fill=shade, fill_rule="evenodd")


def _levels(values: np.ndarray) -> list[float]:
    low, high = values.min(), values.max()
    if widened(low, high) != (low, high):
        return []
    # A rough grid gets fewer, which bounds the length of its contours.
    roughness = sum(abs(np.diff(values, axis=axis)).sum() for axis in (0, 1)) / values.size
    levels = next(multiples(low, high, max((high - low) / 14, roughness / 2)))
    return [level for level in map(float, levels) if low < level < high] or [(low + high) / 2]


def cells(plot: Element, frame: Frame, layer: Layer) -> None:
    values = np.array(layer.values)
    rows, columns = values.shape
    shades = np.rint((values / (abs(values).max() or 1) + 1) * _SHADES / 2).astype(int)
    strokes = defaultdict(list)
    for row, line in enumerate(shades.tolist()):
        for column, shade in enumerate(line):
            strokes[shade].append(f"M{column} {row}h1")
    (x, y), (width, height) = frame(np.array([-0.5, 0])), frame.scale
    transform = f"matrix({width:.6g} 0 0 {height:.6g} {x:.6g} {y:.6g})"
    grid = add(plot, "g", transform=transform, shape_rendering="crispEdges")
    for shade, each in strokes.items():
        add(grid, "path", d="".join(each), stroke=_ramp(_SIGNED)[shade])
    if values.size <= 400:
        lines = [[(0, row), (columns, row)] for row in range(rows + 1)]
        lines += [[(column, 0), (column, rows)] for column in range(columns + 1)]
        add(plot, "path", d=path(frame(np.array(lines) - 0.5), [2] * len(lines)), stroke="#d5d7d4")
    if layer.kind == "numbers":
        centres = frame(np.indices(values.shape)[::-1].reshape(2, -1).T).tolist()
        texts = [f"{value + 0:.3g}".replace("-", "−") for value in values.ravel().tolist()]
        size = min(16, 0.7 * abs(height), 1.45 * abs(width) / max(map(len, texts)))
        for (x, y), text in zip(centres, texts, strict=True):
            write(plot, text, x, y, size)


@cache
def _ramp(stops: str) -> list[str]:
    channels = np.reshape(list(bytes.fromhex(stops)), (-1, 3)).T
    at = np.linspace(0, channels.shape[1] - 1, _SHADES + 1)
    mixed = np.rint([np.interp(at, range(len(channel)), channel) for channel in channels])
    return [f"#{bytes(colour).hex()}" for colour in mixed.T.astype(int).tolist()]
