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
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.reading import read_formula
from gradrill_graders.answers.maths.scope import Dialect
from gradrill_graders.answers.maths.text import BREAK, Text, outside_brackets
from gradrill_graders.answers.maths.tree import Node, make
from gradrill_graders.answers.notations import false_link
from gradrill_graders.answers.sampling import draw_samples
from gradrill_graders.answers.statements import Conclusion, Notation, conclude
from gradrill_graders.answers.statements.entries import Entries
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
_ROWS_AND_COLUMNS = re.compile(r"\A(.+?) rows?(?:,| and| by| x| ×|, and) (.+) col(?:umn)?s?\Z")
_RESTATED = re.compile(r"([x×] ?\w+ )\((\w[\w *]*[x×][\w *]+)\)\Z")  # as in 60 x 70 (m x d)
_USUAL_ORDERS = [
    (r"c(hannels?)?(_|\b)", r"h(eight)?(_|\b)", r"w(idth)?(_|\b)"),
    (r"rows?\b", r"col(umn)?s?\b"),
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
        return self._conclude(typed).latex(self._declared.vocabulary)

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
        return self._axes(self._conclude(typed).node)

    def _conclude(self, typed: str) -> Conclusion:
        if len(typed) <= MAX_LENGTH:
            typed = _RESTATED.sub(r"\1=\2", typed)
        conclusion = _conclusion(typed, self._declared.vocabulary)
        self._axes(conclusion.node)
        for link in conclusion.links:
            if self._axes(link.before) != self._axes(link.after):
                raise false_link(link)
        return conclusion

    def _axes(self, node: Node) -> list[Axis]:
        return [self._axis(length) for length in (node.args if node.op == "shape" else [node])]

    def _axis(self, node: Node) -> Axis:
        position = node.position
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


@lru_cache(maxsize=1024)  # a variant reads each mistake several times, and small shapes recur
def _conclusion(typed: str, vocabulary: Vocabulary) -> Conclusion:
    return conclude(typed, vocabulary, _NOTATION)


def _read_shape(text: Text, vocabulary: Vocabulary) -> Node:
    pieces = _split(text.sub(_ROWS_AND_COLUMNS, [1, ", ", 2]))
    if len(pieces) > MAX_AXES:
        cause = f"A shape has at most {MAX_AXES} axes."
        raise Unreadable(cause, position=pieces[MAX_AXES].positions[0])
    return make("shape", text.positions[0], *(_read_length(p, vocabulary) for p in pieces))


@lru_cache(maxsize=2048)
def _read_length(text: Text, vocabulary: Vocabulary) -> Node:
    if not text.chars:
        raise Unreadable("A length is missing here.", position=text.positions[0])
    if "@" in text.chars:  # 6@28x28 is three axes to some, and a product to others
        cause = "Separate the lengths with commas."
        raise Unreadable(cause, position=text.positions[text.chars.index("@")])
    node = read_formula(text, vocabulary, Dialect())
    if not node.extent.is_scalar or node.misfit or node.indices:
        raise Unreadable("Each axis has one length.", position=text.positions[0])
    return node


def _labelled(entries: Entries) -> Node | None:
    """Lengths in the order typed, unless their labels suggest another."""
    labels = [label.chars.lower() for label, _ in entries]
    if len(set(labels)) < len(labels) or "shape" in labels:
        return None
    position = entries[0][0].positions[0]
    for order in _USUAL_ORDERS:
        places = [n for label in labels for n, axis in enumerate(order) if re.match(axis, label)]
        if places != sorted(places):
            raise Unreadable("Give the lengths in the order of the axes.", position=position)
    return make("shape", position, *(node for _, node in entries))


_NOTATION = Notation(_read_shape, _read_length, _labelled, max_length=MAX_LENGTH)


def _split(text: Text) -> list[Text]:
    if space := _REAL_SPACE.match(text.chars):
        text = text.cut(space.end(), len(text.chars))
    arithmetic = re.search(r"[-+/^]|[(\[].*[*·]", text.chars.replace("-by-", ""))
    while re.fullmatch(r"\(#*\)|\[#*\]|\{#*\}", outside := outside_brackets(text.chars)):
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
