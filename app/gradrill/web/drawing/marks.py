"""Points, curves, bars, arrows and boxes, and the names beside them."""

from xml.etree.ElementTree import Element

import numpy as np

from gradrill.web.drawing.elements import add, measure, path, write
from gradrill.web.drawing.frame import BOX, NAME, Frame, box_reach
from gradrill.web.drawing.scales import BAR
from gradrill_graders.figures import Layer

# They differ in lightness, and markers in shape, so nothing rests on telling hues apart.
_COLOURS = ["#2f5fd0", "#d55e00", "#17703f", "#8236b8", "#8a5700", "#5a6270"]
_MARKERS = [
    "m-{0} 0a{0} {0} 0 0 0 {1} 0a{0} {0} 0 0 0-{1} 0z",
    "m-{0}-{0}h{1}v{1}h-{1}z",
    "m0-{0}l{0} {1}h-{1}z",
    "m0-{2}l{2} {2}-{2} {2}-{2}-{2}z",
    "m0 {0}l{0}-{1}h-{1}z",
]
_HEAD = 9
_AROUND = np.array([(1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1.4), (0, 1.4)]) / 2**0.5
Boxes = dict[tuple[float, ...], np.ndarray]  # how far each reaches from its position
Name = tuple[str, np.ndarray, np.ndarray]  # with its place, and the side that it would rather be on


def mark(parent: Element, kind: str, number: int, at: np.ndarray) -> None:
    """The `number`th series. Bars and arrows take their positions in pairs."""
    colour = _COLOURS[number % len(_COLOURS)]
    line: dict[str, str | float] = {"fill": "none", "stroke": colour, "stroke_width": 2}
    if kind == "points":
        radius = 4.75 if len(at) < 30 else 3
        marker = _MARKERS[number % len(_MARKERS)].format(radius, 2 * radius, radius + 1.5)
        add(parent, "path", d=path(at, [1] * len(at), marker), fill=colour)
    elif kind == "bars":
        corners = at.reshape(-1, 4)[:, [0, 1, 2, 1, 2, 3, 0, 3]]
        add(parent, "path", d=path(corners, [4] * len(corners), "z"), fill=colour)
    elif kind == "arrows":
        starts, tips = at[::2], at[1::2]
        lengths = np.hypot(*(tips - starts).T)[:, None]
        back = _unit(starts - tips) * np.minimum(lengths, _HEAD)
        wing = back[:, ::-1] * (0.42, -0.42)
        shafts = [_near(shaft) for shaft in np.stack([starts, tips + 0.8 * back], axis=1)]
        add(parent, "path", d=path(np.concatenate(shafts), map(len, shafts)), **line)
        heads = np.hstack([tips, tips + back + wing, tips + back - wing])
        add(parent, "path", d=path(heads, [3] * len(heads), "z"), fill=colour)
    else:
        at, dashes = _near(at), "7.5 3.5" if kind == "dashes" else "none"
        add(parent, "path", d=path(at, [len(at)]), stroke_dasharray=dashes, **line)


def series(plot: Element, frame: Frame, layer: Layer, number: int, boxes: Boxes) -> list[Name]:
    values = np.reshape(layer.values, (-1, 2))
    places = at = frame(values)
    sides = np.broadcast_to(_AROUND[0], at.shape)
    if layer.kind == "points":
        at = at[frame.shows(at)]
    elif layer.kind == "bars":
        at, places = (
            frame(np.c_[values - (BAR / 2, 0), values * (1, 0) + (BAR / 2, 0)].reshape(-1, 2)),
            at[:0],
        )
    elif layer.kind == "arrows":
        at = _trimmed(at, np.array([boxes.get(tuple(end), (0, 0)) for end in values.tolist()]))
        along = _unit(at[1::2] - at[::2])
        # An edge is named at its middle, and a vector at its tip.
        places, sides = at[1::2], along
        if boxes:
            places = (at[::2] + at[1::2]) / 2
            sides = along[:, ::-1] * (1, -1) * np.where(along[:, :1] < 0, -1, 1)
    mark(plot, layer.kind, number, at)
    return [name for name in zip(layer.names, places, sides, strict=False) if frame.shows(name[1])]


def draw_boxes(page: Element, frame: Frame, layer: Layer) -> Boxes:
    boxes = {}
    for place, at, name in zip(
        layer.values, frame(np.array(layer.values)), layer.names, strict=False
    ):
        if frame.shows(at):
            boxes[place] = box_reach(name)
            (x, y), (across, up) = at.tolist(), boxes[place].tolist()
            shape = {"x": x - across, "y": y - up, "width": 2 * across, "height": 2 * up}
            add(page, "rect", rx=5, fill="#ebf0fc", stroke=_COLOURS[0], stroke_width=1.3, **shape)
            write(page, name, x, y, BOX, 2 * across - 7)
    return boxes


def draw_names(page: Element, frame: Frame, names: list[Name]) -> None:
    """Each goes on the first side of its place where it covers no other name or named place."""
    halo = add(page, "g", stroke="#fff", stroke_width=4.5, paint_order="stroke")
    taken = np.array([(*place, 5, 5) for _, place, _ in names])  # centres and reaches
    for text, place, side in names:
        reach = np.minimum(np.multiply(measure(text), (NAME / 2, NAME / 2.5)), 150)
        sides = np.vstack([side, _AROUND])
        centres = place + 8 * sides + reach * (1.5 * sides).clip(-1, 1)
        centres = centres.clip(reach + 2, frame.size - reach - 2)
        overlaps = (reach + taken[:, 2:] - abs(centres[:, None] - taken[:, :2])).clip(0)
        x, y = centres[(overlaps.prod(axis=2).sum(axis=1) // 8).argmin()]
        taken = np.vstack([taken, (x, y, *reach)])
        write(halo, text, x, y, NAME, 300)


def _trimmed(ends: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """Arrows' ends, moved to the edges of their boxes unless those overlap."""
    steps = ends[1::2] - ends[::2]
    inward = np.hstack([steps, -steps]).reshape(-1, 2)
    covered = ((reaches + (reaches > 0)) / np.maximum(abs(inward), 1e-9)).min(axis=1)
    covered *= np.repeat(covered[::2] + covered[1::2] < 1, 2)
    return np.asarray(ends + inward * covered[:, None])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None])


def _near(line: np.ndarray, far: float = 2000) -> np.ndarray:
    """The same line on the page, without the distant points that browsers draw wrongly."""
    if abs(line).max() <= far:
        return line
    starts, steps = line[:-1, None], np.diff(line, axis=0)[:, None]
    crossings = (np.array([[-far], [far]]) - starts) / np.where(abs(steps) < 1e-9, 1e-9, steps)
    fractions = np.sort(crossings.reshape(-1, 4).clip(0, 1))[..., None]
    cut = np.concatenate([starts + fractions * steps, line[1:, None]], axis=1).reshape(-1, 2)
    cut = np.r_[line[:1], cut].clip(-far, far).round(1)
    return np.asarray(cut[np.r_[True, np.diff(cut, axis=0).any(axis=1)]])
