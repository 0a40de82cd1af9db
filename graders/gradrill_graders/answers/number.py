"""An answer that is one real number."""

import re
from collections.abc import Callable
from typing import SupportsFloat

import numpy as np

from gradrill_graders.answers.base import CONSTANT_FACTOR, WRONG_SIGN, MathsAnswer, Mistake
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.maths.limits import MAX_LENGTH
from gradrill_graders.answers.maths.printing import latex
from gradrill_graders.answers.maths.reading import NO_SYMBOLS, read_constant
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.tolerance import (
    ZERO,
    Tolerance,
    finite_array,
    is_multiple,
    write_numbers,
)
from gradrill_graders.verdicts import Diagnosis, Unreadable

_MAX_STEPS = 4
_UNIT = re.compile(r"(?<=[\d)]) (?:parameters|weights|units|features|directions|nats)\.? *\Z")
_USUAL_FACTORS = np.array([2, 10, 100, 1000, 1 / 2, 1 / 10, 1 / 100, 1 / 1000])


class Number(MathsAnswer[Array]):
    """Right within 1e-3 of the key, relatively, or if it is the key rounded to three figures.

    `tolerance` (relative) and `absolute` replace that rule, and `exact` is for counts. `accept`
    decides instead where the answer is not unique; the key is then one example.
    """

    kind = "number"

    def __init__(
        self,
        key: SupportsFloat,
        *,
        exact: bool = False,
        tolerance: float | None = None,
        absolute: float | None = None,
        up_to_sign: bool = False,
        accept: Callable[[float], bool] | None = None,
    ):
        self._key = _one_number(key)
        self._tolerance = Tolerance.of(tolerance, absolute, exact)
        self._up_to_sign = up_to_sign
        self._accept = accept
        self.key = float(self._key)
        if accept and not accept(self.key):
            raise ValueError("`accept` refuses the key.")

    def preview(self, typed: str) -> str:
        return latex(_read_number(typed)[0], NO_SYMBOLS)

    def value(self, typed: str) -> float:
        return float(self._read(typed))

    @property
    def trivial(self) -> bool:
        return abs(self.key) < ZERO

    @property
    def key_text(self) -> str:
        return write_numbers(self._key, self._is_right)[0]

    def wrong_text(self, mistake: Mistake) -> str:
        return repr(float(_one_number(mistake.wrong))).removesuffix(".0")

    def _read(self, typed: str) -> Array:
        return _read_number(typed)[1]

    def _is_right(self, reading: Array) -> bool:
        return (
            bool(self._accept(float(reading))) if self._accept else self._matches(reading, self.key)
        )

    def _matches(self, reading: Array, wrong: SupportsFloat) -> bool:
        key = _one_number(wrong)
        if self._up_to_sign:
            reading, key = np.abs(reading), np.abs(key)
        return bool(self._tolerance.close(reading, key))

    def _diagnose(self, reading: Array) -> Diagnosis | None:
        if self._accept or self.trivial:
            return None
        if self._matches(-reading, self.key):
            return WRONG_SIGN
        key = np.copysign(self._key, reading) if self._up_to_sign else self._key
        if rounded := self._tolerance.too_few_figures(reading, key):
            return rounded
        # Round numbers are often in such a ratio by chance.
        with np.errstate(all="ignore"):
            is_round = is_multiple(key, 10.0 ** np.floor(np.log10(abs(key)) - 1))
            scaled = self._tolerance.close(reading * _USUAL_FACTORS, key).any()
        return CONSTANT_FACTOR if scaled and not is_round else None


def _one_number(key: SupportsFloat) -> Array:
    array = finite_array(key)  # type: ignore[arg-type]
    if array.size != 1:
        raise ValueError(f"The key {key!r} is not one number.")
    return array.reshape(())


def _read_number(typed: str) -> tuple[Node, Array]:
    typed = _UNIT.sub("", typed) if len(typed) <= MAX_LENGTH else typed
    try:
        return _read_one(typed)
    except Unreadable:
        if not (result := _after_working(typed)):
            raise
        return result


def _after_working(typed: str) -> tuple[Node, Array] | None:
    """The end of, say, 16 + 20 = 36, if its sides agree and so are not two guesses."""
    working, sign, end = typed.replace("≈", "=").rpartition("=")
    if not sign or working.count("=") > _MAX_STEPS or len(typed) > MAX_LENGTH:
        return None
    try:
        (_, before), (node, value) = _read_number(working), _read_one(end)
    except Unreadable:
        return None
    return (node, value) if Tolerance.of(None, None, False).close(value, before) else None


def _read_one(typed: str) -> tuple[Node, Array]:
    node, value = read_constant(typed, matrix=False)
    if value.size != 1:
        raise Unreadable("Give one number only.", position=node.position)
    return node, value.reshape(())
