"""An answer that is the shape of an array: a length for each axis, compared exactly."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from gradrill_graders.answers.base import TRANSPOSED, MathsAnswer, Mistake, wrong_shape
from gradrill_graders.answers.maths import printing
from gradrill_graders.answers.maths.evaluate import evaluate
from gradrill_graders.answers.maths.reading import read_expression
from gradrill_graders.answers.maths.text import BREAK, Text, answer_in
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.sampling import draw_samples
from gradrill_graders.answers.symbols import Symbol, declare
from gradrill_graders.reports import ShownSymbol
from gradrill_graders.verdicts import Diagnosis, Unreadable

MAX_AXES = 12
MAX_LENGTH = 200
_SCALAR = re.compile(r"(?i)(a )?scalar|")
_REAL_SPACE = re.compile(rf"R{BREAK}?\^(?=[{{(])")
# In order of precedence: in (32, 16*5*5) the commas separate, and in 32*10 the star does.
_SEPARATORS = [
    re.compile(pattern)
    for pattern in (
        r"[,;]",
        r"×|-?by-?|(?<![a-z]{2})[xX]|(?<=[\d ])[xX]",
        r"(?<!\*)[*·](?!\*)",
        r"(?<=[\w)])\s+(?=[\w(])|(?<=\])\s*(?=\[)",
    )
]
_THOUSANDS = re.compile(r"(?<![\d.])\d{1,3},\d{3}(?!\d)")


@dataclass(frozen=True)
class Axis:
    """Two axes are equal if their lengths agree, whatever values the symbols take."""

    lengths: tuple[float, ...]
    node: Node = field(compare=False)


class Shape(MathsAnswer[list[Axis]]):
    """A length may be text, such as "2H", if `symbols` names the sizes that it uses.

    Where the statement gives those sizes values, `symbols` maps to them, and either may be typed.
    """

    kind = "shape"

    def __init__(
        self, key: Sequence[int | str], *, symbols: Sequence[str] | Mapping[str, int] = ()
    ):
        values = {s: str(symbols[s]) for s in symbols} if isinstance(symbols, Mapping) else {}
        sizes = {name: Symbol(domain="count", equals=values.get(name)) for name in symbols}
        self._declared = declare(sizes, {})
        self._sample = draw_samples(self._declared)[0]
        self._read_known = lru_cache(self._read)  # each mistake is compared with every other
        self._key = self._read_key(key)
        self.key = tuple(map(_length, self._key))

    @property
    def symbols_shown(self) -> tuple[ShownSymbol, ...]:
        return self._declared.shown()

    def preview(self, typed: str) -> str:
        axes = [printing.latex(axis.node, self._declared.vocabulary) for axis in self._read(typed)]
        return rf"\left({', '.join(axes)}{',' * (len(axes) == 1)}\right)"

    def value(self, typed: str) -> tuple[int | str, ...]:
        return tuple(map(_length, self._read(typed)))

    @property
    def trivial(self) -> bool:
        return not self.key or 0 in self.key

    @property
    def key_text(self) -> str:
        return _write(self.key)

    def wrong_text(self, mistake: Mistake) -> str:
        return _write([_length(axis) for axis in self._read_key(mistake.wrong)])

    def _read_key(self, key: Sequence[int | str]) -> list[Axis]:
        try:
            if isinstance(key, str):
                raise TypeError
            lengths = [n if isinstance(n, str) else operator.index(n) for n in key]
            return self._read_known(_write(lengths))
        except TypeError:
            raise ValueError(f"The key {key!r} is not a list of whole numbers.") from None
        except Unreadable as error:
            raise ValueError(f"The key {key!r} is not a shape. {error.message}") from None

    def _read(self, typed: str) -> list[Axis]:
        pieces = _split(answer_in(typed, MAX_LENGTH))
        if len(pieces) > MAX_AXES:
            raise Unreadable(
                f"A shape has at most {MAX_AXES} axes.", position=pieces[MAX_AXES].positions[0]
            )
        return [self._axis(piece) for piece in pieces]

    def _axis(self, text: Text) -> Axis:
        position = text.positions[0]
        if not text.chars:
            raise Unreadable("A length is missing here.", position=position)
        node = read_expression(text, self._declared.vocabulary)
        if not node.extent.is_scalar or node.misfit or node.indices:
            raise Unreadable("Each axis has one length.", position=position)
        lengths = evaluate(node, self._sample)[0].ravel()
        if not (np.abs(lengths) <= 2**53).all():
            raise Unreadable("This length is undefined or too large.", position=position)
        if np.ptp(lengths) > 1e-9:
            return Axis(tuple(lengths.round(6)), node)
        length = float(lengths[0])
        if length < 0 or abs(length - round(length)) > 1e-9:
            raise Unreadable("A length is a whole number, and not negative.", position=position)
        return Axis((np.rint(length),), node)

    def _is_right(self, reading: list[Axis]) -> bool:
        return reading == self._key

    def _matches(self, reading: list[Axis], wrong: Sequence[int | str]) -> bool:
        return reading == self._read_key(wrong)

    def _diagnose(self, reading: list[Axis]) -> Diagnosis | None:
        if len(reading) != len(self._key):
            axes = f"{len(reading)} {'axis' if len(reading) == 1 else 'axes'}"
            return wrong_shape(f"Yours has {axes}; the answer has {len(self._key)}.")
        if sorted(axis.lengths for axis in reading) != sorted(axis.lengths for axis in self._key):
            return None
        if len(reading) == 2:
            return TRANSPOSED
        return Diagnosis("axis-order", "The lengths are right, but in the wrong order.")


def _length(axis: Axis) -> int | str:
    return int(axis.lengths[0]) if len(axis.lengths) == 1 else printing.plain(axis.node)


def _write(lengths: Sequence[int | str]) -> str:
    return f"({', '.join(map(str, lengths))}{',' * (len(lengths) == 1)})"


def _outside_brackets(chars: str) -> str:
    """The text with all that is inside brackets blanked out."""
    depth, kept = 0, []
    for char in chars:
        depth -= char in ")]}⌋⌉"
        kept.append("#" if depth > 0 else char)
        depth += char in "([{⌊⌈"
    return "".join(kept)


def _split(text: Text) -> list[Text]:
    if space := _REAL_SPACE.match(text.chars):
        text = text.cut(space.end(), len(text.chars))
    arithmetic = re.search(r"[-+/^]|[(\[].*[*·]", text.chars.replace("-by-", ""))
    while re.fullmatch(r"\(#*\)|\[#*\]|\{#*\}", outside := _outside_brackets(text.chars)):
        text = text.cut(1, len(text.chars) - 1).strip()
    if _SCALAR.fullmatch(text.chars):
        return []
    thousands = _THOUSANDS.search(outside)
    if thousands and (re.search(r"[ x×]", outside) or ",0" in thousands[0]):
        raise Unreadable(
            f"{thousands[0]} could be one length or two. Remove the comma, or add a space.",
            position=text.positions[thousands.start()],
        )
    for separator in _SEPARATORS[: 2 if arithmetic else None]:
        if found := list(separator.finditer(outside)):
            starts = [0, *(match.end() for match in found)]
            ends = [*(match.start() for match in found), len(outside)]
            pieces = [text.cut(*span).strip() for span in zip(starts, ends, strict=True)]
            return pieces[:-1] if outside.endswith(",") else pieces
    return [text]
