"""A whole figure: its layers, its axes and its legend."""

import io
import re
import threading
import warnings
from xml.etree.ElementTree import fromstring, tostring

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Page
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from gradrill.web.drawing.layers import CELLS, GREY, INK, draw_layers, draw_names, fitted
from gradrill_graders.figures import Figure

_PLOT, _DIAGRAM = (460, 340), (620, 320)  # the shapes of .plot and .diagram in base.css
_DPI = 72  # so that a point is a pixel
_STEPS = [1, 2, 5, 10]
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.useoffset": False,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1,
    "axes.xmargin": 0.08,
    "axes.ymargin": 0.08,
    "font.size": 14,
    "grid.color": "#e8e9e7",
    "legend.columnspacing": 1,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 2,
    "svg.fonttype": "none",  # text is written as text, so the reader's fonts show any script
    "svg.hashsalt": "gradrill",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
_LOCK = threading.Lock()  # matplotlib's settings and fonts are shared by all threads


def svg(figure: Figure) -> str:
    width, height = _PLOT if figure.axes else _DIAGRAM
    with (
        _LOCK,
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(action="ignore"),  # of glyphs that only our own font lacks
    ):
        page = Page((width / _DPI, height / _DPI), _DPI)
        FigureCanvasSVG(page)
        axes = page.add_subplot()
        names = draw_layers(axes, figure.layers)
        _frame(axes, figure)
        _legend(page, axes, width)
        ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.14).execute(page)
        axes.apply_aspect()
        for line in axes.lines:
            if line.get_linestyle() == "None":  # so that a marker at the edge is not cut in half
                line.set_clip_box(axes.bbox.padded(6))
        draw_names(axes, names)
        page.savefig(file := io.BytesIO(), format="svg", dpi=3 * _DPI)
    return _without_styles(file.getvalue())


def _frame(axes: Axes, figure: Figure) -> None:
    kinds = {layer.kind for layer in figure.layers}
    axes.set_title(**fitted(figure.title, 16.5, 420, "label"))
    axes.set_xlabel(**fitted(figure.x, 15, 400, "xlabel"))
    axes.set_ylabel(**fitted(figure.y, 15, 290, "ylabel"))
    if figure.equal and not kinds & CELLS:
        axes.set_aspect("equal")
        spans = axes.get_xlim(), axes.get_ylim()
        least = 0.4 * max(high - low for low, high in spans)  # or flat data would be a sliver
        x, y = ((min(a, (a + b - least) / 2), max(b, (a + b + least) / 2)) for a, b in spans)
        axes.set(xlim=x, ylim=y)
    axes.set(xlim=figure.xlim or axes.get_xlim(), ylim=figure.ylim or axes.get_ylim())
    if not figure.axes:
        axes.set_axis_off()
    elif not kinds & CELLS:
        across, up = _tick_counts(axes, figure.equal)
        axes.yaxis.set_major_locator(MaxNLocator(up, steps=_STEPS))
        if "bars" not in kinds:
            axes.xaxis.set_major_locator(MaxNLocator(across, steps=_STEPS))
        axes.grid(axis="y" if "bars" in kinds else "both")


def _tick_counts(axes: Axes, equal: bool) -> list[int]:
    """The most steps that each axis has room for."""
    limits, room = axes.viewLim, np.array([390, 260])
    spans = np.abs(limits.size)
    # A label is wider for a large number, and for a fine step.
    digits = np.log10(max(*abs(limits.intervalx), 1) / min(spans[0] / 10, 1)).clip(0, 12)
    gaps = np.array([max(38, 9 * digits + 22), 28])
    if equal:
        scale = (room / spans).min()
        if 22 <= scale <= 80 and digits < 2:  # coordinates are read from whole numbers
            return [int(span) + 1 for span in spans]
        room = spans * scale
    return [max(int(count), 2) for count in room / gaps]


def _legend(page: Page, axes: Axes, width: float) -> None:
    """At the foot of the page, in as many columns as fit, and in small type if it must be."""
    handles, labels = axes.get_legend_handles_labels()
    count, most = len(labels), min(len(labels), 6)
    shapes = [(14, columns) for columns in range(most, 0, -1) if count <= 5 * columns]
    shapes += [(8, columns) for columns in range(most, 0, -1)]
    for size, columns in shapes:
        legend = page.legend(
            handles, labels, loc="outside lower center", ncols=columns, fontsize=size
        )
        if (size, columns) == shapes[-1] or legend.get_window_extent().width <= width:
            return
        legend.remove()


def _without_styles(image: bytes) -> str:
    """The content security policy refuses styles, so each becomes the attribute of that name."""
    root = fromstring(image)
    for parent in root.iter():
        parent.tag = parent.tag.rpartition("}")[2]
        parent[:] = [child for child in parent if not child.tag.endswith(("style", "metadata"))]
        parent.attrib.update(re.findall(r"([\w-]+): ?([^;]+)", parent.attrib.pop("style", "")))
        parent.attrib.pop("font-family", None)
        if parent.get("id", "").startswith("name-"):  # to be read across a line
            parent.attrib |= {"stroke": "#fff", "stroke-width": "4.5", "paint-order": "stroke"}
        if target := parent.attrib.pop("{http://www.w3.org/1999/xlink}href", None):
            parent.set("href", target)
    root.attrib |= {side: root.attrib[side].removesuffix("pt") for side in ("width", "height")}
    root.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "stroke-linejoin": "round"}
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return tostring(root, encoding="unicode")
