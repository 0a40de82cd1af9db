"""Where the plot lies on the page, and the axes and titles around it."""

from xml.etree.ElementTree import Element

import numpy as np

from gradrill.web.drawing.elements import add, measure, path, write
from gradrill.web.drawing.scales import CELLS, Ticks, limits, named_ticks, ticks
from gradrill_graders.figures import Figure

GREY = "#8b909a"
PAD = 10
BOX, NAME, _TICK, _LABEL, _TITLE = 13, 14, 14, 15, 16.5  # the sizes of text
_ROW_NAME = 110


def box_reach(name: str) -> np.ndarray:
    """Half the width and height of the box around a name."""
    return np.array([min(max(BOX * ems / 2, 7), 140) + 4 for ems in measure(name)])


class Frame:
    """The plot's area on a page of `size`, with `footer` pixels left free below."""

    def __init__(self, figure: Figure, size: tuple[int, int], footer: float) -> None:
        self.figure, self.size, self.limits = figure, np.array(size), limits(figure)
        self.kinds = {layer.kind for layer in figure.layers}
        self.names = named_ticks(figure) if figure.axes else ([], [])
        self.title = _TITLE * measure(figure.title)[1]
        self.labels = [_LABEL * measure(text)[1] * figure.axes for text in (figure.x, figure.y)]
        self.below = 22 * (self.names[0] != [])
        top, bottom = self.title + 6 * bool(self.title), footer + self.labels[0] + self.below
        self.beside, right = 30.0 * figure.axes, 0.0
        for _ in range(2):  # the ticks depend on the area, and the area on their labels
            self._fit(np.array([(self.beside + self.labels[1], top), (right, bottom)]) + PAD)
            across, up = self.ticks = self._ticks(0), self._ticks(1)
            widths = (min(_TICK * measure(label)[0], _ROW_NAME) + 11 for _, label in up)
            self.beside = max(widths, default=4)
            if across and self.names[0] is None:
                right = _TICK * max(measure(across[n][1])[0] for n in (0, -1)) / 2 - 4
        self._fit(np.array([(self.beside + self.labels[1], top), (right, bottom)]) + PAD)

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        """From the data's positions to the page's."""
        return np.asarray((self.low[0], self.high[1]) + (positions - self.limits[0]) * self.scale)

    def shows(self, pixels: np.ndarray) -> np.ndarray:
        return np.asarray(((self.low - 0.5 <= pixels) & (pixels <= self.high + 0.5)).all(axis=-1))

    def _fit(self, margins: np.ndarray) -> None:
        span = self.limits[1] - self.limits[0]
        room = np.maximum(self.size - margins.sum(axis=0), 40)
        centre, overhang = margins[0] + room / 2, np.zeros(2)
        for layer in self.figure.layers:
            if layer.kind == "boxes" and layer.names:
                at = (np.array(layer.values[: len(layer.names)]) - self.limits[0]) / span
                reach = np.array([box_reach(name) for name in layer.names[: len(at)]])
                overhang = np.maximum(overhang, (reach - np.minimum(at, 1 - at) * room).max(axis=0))
        room = np.maximum(room - 2 * overhang, room / 2)
        if self.figure.equal or (self.kinds & {*CELLS} and abs(span).max() <= 12):
            room = abs(span) * (room / abs(span)).min()
        self.room, self.low, self.high = room, centre - room / 2, centre + room / 2
        self.scale = room / span * (1, -1)

    def _ticks(self, axis: int) -> Ticks:
        (start, end), room = self.limits[:, axis].tolist(), self.room[axis]
        scale = abs(self.scale[axis])
        if (names := self.names[axis]) is not None:
            names = [tick for tick in names if min(start, end) <= tick[0] <= max(start, end)]
            widest = max((measure(name)[0] for _, name in names), default=0)
            needed = _TICK if axis else _TICK * min(widest, 2.5) + 5
            return names[:: int(min(needed / scale, len(names))) + 1]
        gap = min(max(self.room.min() / 6, 16), 38) if self.figure.equal else (38, 30)[axis]
        least = gap / scale
        if self.figure.equal and 21 <= scale <= self.room.min() / 3:
            least = 1  # coordinates are read from whole numbers
        return ticks(start, end, least, np.inf if axis else room / _TICK)

    def draw(self, page: Element) -> None:
        (left, top), (right, bottom) = self.low.tolist(), self.high.tolist()
        x, y = (left + right) / 2, (top + bottom) / 2
        across, up = (
            2 * (min(at, end - at) - 4) for at, end in zip((x, y), self.size, strict=True)
        )
        write(page, self.figure.title, x, top - 7 - self.title / 2, _TITLE, across)
        if not self.figure.axes:
            return
        write(page, self.figure.x, x, bottom + self.below + 3 + self.labels[0] / 2, _LABEL, across)
        turned = add(page, "g", transform="rotate(-90)")
        write(turned, self.figure.y, -y, left - self.beside - self.labels[1] / 2, _LABEL, up)
        xs, ys = (
            self(np.array([(value, value) for value, _ in each]).reshape(-1, 2))[:, axis].tolist()
            for axis, each in enumerate(self.ticks)
        )
        labels = add(page, "g", id="x")
        slot = max(abs(xs[1] - xs[0]) - 5, 20) if self.names[0] and xs[1:] else 200
        for at, (_, label) in zip(xs, self.ticks[0], strict=True):
            write(labels, label, at, bottom + 14, _TICK, slot)
        labels = add(page, "g", id="y", text_anchor="end")
        for at, (_, label) in zip(ys, self.ticks[1], strict=True):
            write(labels, label, left - 7, at, _TICK, _ROW_NAME)
        if not self.kinds & {*CELLS}:
            self._rule(page, xs, ys)

    def _rule(self, page: Element, xs: list[float], ys: list[float]) -> None:
        (left, top), (right, bottom) = self.low.tolist(), self.high.tolist()
        lines = [[(left, at), (right, at)] for at in ys]
        lines += [[(at, top), (at, bottom)] for at in xs if "bars" not in self.kinds]
        add(page, "path", d=path(np.array(lines), [2] * len(lines)), stroke="#e8e9e7")
        lines = [[(left, top), (left, bottom)], [(left, bottom), (right, bottom)]]
        lines += [[(left - 4, at), (left, at)] for at in ys]
        lines += [[(at, bottom), (at, bottom + 4)] for at in xs]
        add(page, "path", d=path(np.array(lines), [2] * len(lines)), stroke=GREY)
