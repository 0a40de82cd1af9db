"""SVG's elements, in pixels from the top left."""

from collections.abc import Iterable
from functools import lru_cache
from unicodedata import combining, east_asian_width
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from gradrill.base.printable import printable

LEADING = 1.25
_SMALLEST = 8
_NARROW = " !'(),-./:;I[]fijlrt|·′₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹ᵢⱼ"


def add(parent: Element, tag: str, **attributes: str | float) -> Element:
    written = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:.5g}"
        for name, value in attributes.items()
    }
    return SubElement(parent, tag, written)


def path(points: np.ndarray, lengths: Iterable[int], ending: str = "") -> str:
    """Path data for runs of `points`, each followed by `ending`."""
    template = "".join("M" + "%.1f %.1f " * length + ending for length in lengths)
    return template % tuple(points.clip(-1e6, 1e6).ravel().tolist())


def write(
    parent: Element,
    text: str,
    x: float,
    y: float,
    size: float,
    room: float = 440,
    **attributes: str | float,
) -> None:
    """Text that is too wide for its `room` shrinks, and then is cut short."""
    size = min(size, max(room / (measure(text)[0] or 1), _SMALLEST))
    lines = _lines(text)
    for number, line in enumerate(lines):
        if (width := size * measure(line)[0]) > room + 1:
            line = line[: max(int(len(line) * room / width) - 1, 1)] + "…"
        baseline = y + size * (0.35 + LEADING * (number - (len(lines) - 1) / 2))
        if line:
            add(parent, "text", x=x, y=baseline, font_size=size, **attributes).text = line


@lru_cache(maxsize=1024)
def measure(text: str) -> tuple[float, float]:
    """Width and height in ems. The reader's font is unknown, so this allows for a wide one."""
    lines = _lines(text)
    return max(sum(map(_em, line)) for line in lines), LEADING * len(lines) * bool(text)


def _lines(text: str) -> list[str]:
    return printable(text).split("\n", 5)


def _em(character: str) -> float:
    if character in "%@MWmw→…" or east_asian_width(character) in "WF":
        return 1
    if character in "+<=>×−" or character.isupper():
        return 0.78
    return 0 if combining(character) else 0.38 if character in _NARROW else 0.62
