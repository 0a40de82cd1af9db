"""An answer that is one real number."""

from collections.abc import Callable
from typing import Self, SupportsFloat

import numpy as np

from gradrill_graders.answers.base import CONSTANT_FACTOR, WRONG_SIGN, MathsAnswer, Mistake
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.notations import Numbers, read_numbers
from gradrill_graders.answers.statements import Called, asked
from gradrill_graders.answers.tolerance import (
    ZERO,
    Tolerance,
    finite_array,
    is_multiple,
    write_numbers,
)
from gradrill_graders.verdicts import Diagnosis, Unreadable

_USUAL_FACTORS = np.array([2, 10, 100, 1000, 1 / 2, 1 / 10, 1 / 100, 1 / 1000])


class Number(MathsAnswer[Numbers]):
    """Right within 1e-3 of the key, relatively, or if it is the key rounded to three figures.

    `tolerance` (relative), `absolute` and `exact` replace that rule. A `count` is exact, and may be
    typed as 1,210. `accept` decides instead where the answer is not unique; the key is then one
    example. `called` gives the labels that the answer may have, among other values.
    """

    kind = "number"

    def __init__(
        self,
        key: SupportsFloat,
        *,
        called: Called = (),
        count: bool = False,
        exact: bool = False,
        tolerance: float | None = None,
        absolute: float | None = None,
        up_to_sign: bool = False,
        accept: Callable[[float], bool] | None = None,
    ):
        self._key = _one_number(key)
        self._tolerance = Tolerance.of(tolerance, absolute, exact or count)
        self._called, self._count = asked.names(called), count
        self._up_to_sign = up_to_sign
        self._accept = accept
        self.key = float(self._key)
        if count and not self.key.is_integer():
            raise ValueError(f"The key {key!r} is not a count.")
        if accept and not accept(self.key):
            raise ValueError("`accept` refuses the key.")

    @classmethod
    def between(cls, low: float, high: float) -> Self:
        """Any number from `low` to `high`, both included. The one in the middle is shown."""
        if low > high:
            raise ValueError(f"No number is from {low} to {high}.")
        return cls((low + high) / 2, absolute=(high - low) / 2)

    def preview(self, typed: str) -> str:
        return self._read(typed).latex

    def value(self, typed: str) -> float:
        return self._read(typed).array.item()

    @property
    def trivial(self) -> bool:
        return abs(self.key) < ZERO

    @property
    def key_text(self) -> str:
        return write_numbers(self._key, self._accepts)[0]

    def wrong_text(self, mistake: Mistake) -> str:
        return repr(float(_one_number(mistake.wrong))).removesuffix(".0")

    def _read(self, typed: str) -> Numbers:
        reading = read_numbers(typed, self._called, matrix=False, counts=self._count)
        if reading.array.size != 1:
            raise Unreadable("Give one number only.", position=reading.node.position)
        return reading

    def _is_right(self, reading: Numbers) -> bool:
        return self._accepts(reading.array.reshape(()))

    def _accepts(self, value: Array) -> bool:
        return bool(self._accept(float(value))) if self._accept else self._equal(value, self._key)

    def _matches(self, reading: Numbers, wrong: SupportsFloat) -> bool:
        return self._equal(reading.array.reshape(()), _one_number(wrong))

    def _equal(self, value: Array, key: Array) -> bool:
        if self._up_to_sign:
            value, key = np.abs(value), np.abs(key)
        return bool(self._tolerance.close(value, key))

    def _diagnose(self, reading: Numbers) -> Diagnosis | None:
        if self._accept or self.trivial:
            return None
        value = reading.array.reshape(())
        if self._equal(-value, self._key):
            return WRONG_SIGN
        key = np.copysign(self._key, value) if self._up_to_sign else self._key
        if rounded := self._tolerance.too_few_figures(value, key, reading.last_places(value)):
            return rounded
        # Round numbers are often in such a ratio by chance.
        with np.errstate(all="ignore"):
            is_round = is_multiple(key, 10.0 ** np.floor(np.log10(abs(key)) - 1))
            scaled = self._tolerance.close(value * _USUAL_FACTORS, key).any()
        return CONSTANT_FACTOR if scaled and not is_round else None


def _one_number(key: SupportsFloat) -> Array:
    array = finite_array(key)  # type: ignore[arg-type]
    if array.size != 1:
        raise ValueError(f"The key {key!r} is not one number.")
    return array.reshape(())
