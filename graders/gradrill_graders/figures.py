"""A figure as data. The server draws it, so whatever is admitted here is small and well formed."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

MAX_MARKS = 200  # arrows, bars and names in one figure, each of which is drawn by itself
MAX_NUMBERS = 20_000

Line = Annotated[str, Meta(max_length=100)]
Names = Annotated[tuple[Line, ...], Meta(max_length=100)]
Numbers = Annotated[tuple[Annotated[float, Meta(ge=-1e15, le=1e15)], ...], Meta(max_length=200)]

_GRIDS = ("contours", "shading", "heatmap", "numbers")


@dataclass(frozen=True)
class Layer:
    """Each row of `values` is a position, an arrow's two ends, or a row of a grid."""

    kind: Literal[
        "points",
        "curve",
        "dashes",
        "arrows",
        "boxes",
        "bars",
        "contours",
        "shading",
        "heatmap",
        "numbers",
    ]
    values: Annotated[tuple[Numbers, ...], Meta(min_length=1, max_length=1000)]
    label: Line = ""
    names: Names = ()
    row_names: Names = ()
    extent: Numbers = ()

    def __post_init__(self) -> None:
        width = len(self.values[0]) if self.kind in _GRIDS else 4 if self.kind == "arrows" else 2
        if not width or {len(row) for row in self.values} != {width}:
            raise ValueError(f"Each row of these {self.kind} needs {width} numbers.")
        is_field = len(self.extent) == 4 and min(width, len(self.values)) > 1
        if self.kind in ("contours", "shading") and not is_field:
            raise ValueError("Contours need a grid of values, and two limits for each axis.")

    @property
    def marks(self) -> int:
        shapes = len(self.values) * (self.kind in ("arrows", "bars"))
        cells = len(self.values) * len(self.values[0]) * (self.kind == "numbers")
        return max(shapes, cells, len(self.names) + len(self.row_names))


@dataclass(frozen=True)
class Figure:
    alt: Annotated[str, Meta(min_length=1, max_length=1000)]
    layers: Annotated[tuple[Layer, ...], Meta(min_length=1, max_length=20)]
    title: Line = ""
    x: Line = ""
    y: Line = ""
    equal: bool = False
    axes: bool = True
    xlim: Numbers = ()
    ylim: Numbers = ()

    def __post_init__(self) -> None:
        if not {len(self.xlim), len(self.ylim)} <= {0, 2}:
            raise ValueError("`xlim` and `ylim` are each a pair of numbers.")
        numbers = sum(len(row) for layer in self.layers for row in layer.values)
        if sum(layer.marks for layer in self.layers) > MAX_MARKS or numbers > MAX_NUMBERS:
            limits = f"{MAX_NUMBERS:,} numbers, and {MAX_MARKS} arrows, bars and names"
            raise ValueError(f"A figure has up to {limits}.")


Figures = Annotated[tuple[Figure, ...], Meta(max_length=6)]
