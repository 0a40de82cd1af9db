"""A whole figure: its frame, its layers and its legend."""

import math
from xml.etree.ElementTree import Element, tostring

import numpy as np

from gradrill.web.drawing import grids, marks
from gradrill.web.drawing.elements import add, measure, write
from gradrill.web.drawing.frame import NAME, PAD, Frame
from gradrill.web.drawing.scales import CELLS, FIELDS
from gradrill_graders.figures import Figure, Layer

_PLOT, _DIAGRAM = (460, 340), (620, 320)  # the shapes of .plot and .diagram in base.css
_STYLE = {
    "fill": "#1d2129",
    "font-family": "Helvetica, Arial, sans-serif",
    "stroke-linejoin": "round",
    "text-anchor": "middle",
}
_ROW, _KEY = 19, 44  # a row of the legend's height, and the width of an entry without its label
_SAMPLES = {"points": [(14, 0)], "bars": [(4, -5), (24, 5)]}
Series = list[tuple[int, Layer]]


def svg(figure: Figure) -> str:
    width, height = size = _PLOT if figure.axes else _DIAGRAM
    shape = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    page = Element("svg", {"xmlns": "http://www.w3.org/2000/svg"} | shape | _STYLE)
    add(page, "rect", width=width, height=height, fill="#fff")
    others = (*CELLS, *FIELDS, "boxes")
    series = list(enumerate(layer for layer in figure.layers if layer.kind not in others))
    frame = Frame(figure, size, _legend(page, size, [each for each in series if each[1].label]))
    frame.draw(page)
    (x, y), (across, up) = frame.low - 1, frame.room + 2
    add(add(page, "clipPath", id="area"), "rect", x=x, y=y, width=across, height=up)
    plot = add(page, "g", id="plot", clip_path="url(#area)")
    whole = add(page, "g", id="whole")  # a marker or a box at the edge is not cut in half
    boxes: marks.Boxes = {}
    for layer in figure.layers:
        if layer.kind in CELLS:
            grids.cells(plot, frame, layer)
        elif layer.kind in FIELDS:
            grids.field(plot, frame, layer)
        elif layer.kind == "boxes":
            boxes |= marks.draw_boxes(whole, frame, layer)
    arrows = add(page, "g", id="arrows", clip_path="url(#area)")
    names = []
    for number, layer in sorted(series, key=lambda each: each[1].kind != "bars"):
        parent = {"points": whole, "arrows": arrows}.get(layer.kind, plot)
        names += marks.series(parent, frame, layer, number, boxes)
    marks.draw_names(page, frame, names)
    return tostring(page, encoding="unicode")


def _legend(page: Element, size: tuple[int, int], series: Series) -> float:
    """Draws it in up to five rows at the foot of the page, and gives its height."""
    if not series:
        return 0
    room, labels = size[0] - PAD, [" ".join(layer.label.split()) for _, layer in series]
    widths = [_KEY + NAME * measure(label)[0] for label in labels]
    for rows in range(1, 6):
        columns = math.ceil(len(series) / rows)
        spans = [max(widths[column::columns]) for column in range(columns)]
        if sum(spans) <= room:
            break
    else:
        spans, rows = [room / columns] * columns, math.ceil(len(series) / columns)
    legend = add(page, "g", id="legend", text_anchor="start")
    for index, (number, layer) in enumerate(series):
        row, column = divmod(index, columns)
        x = (size[0] - sum(spans)) / 2 + sum(spans[:column]) + 4
        y = size[1] - 8 - _ROW * (rows - row - 0.5)
        sample = np.add(_SAMPLES.get(layer.kind, [(0, 0), (26, 0)]), (x, y))
        marks.mark(legend, layer.kind, number, sample)
        write(legend, labels[index], x + 31, y, NAME, spans[column] - _KEY)
    return _ROW * rows + 6
