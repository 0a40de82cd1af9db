"""An answer that is a vector or a matrix of real numbers."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gradrill_graders.answers.base import (
    CONSTANT_FACTOR,
    TRANSPOSED,
    WRONG_SIGN,
    MathsAnswer,
    Mistake,
    wrong_shape,
)
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.notations import Numbers, read_numbers
from gradrill_graders.answers.statements import Called, asked
from gradrill_graders.answers.tolerance import ZERO, Tolerance, finite_array, write_numbers
from gradrill_graders.verdicts import Diagnosis

MAX_KEY_ENTRIES = 150  # so that any key can be typed within the reader's limits
_MOST_POINTED_OUT = 2


class Matrix(MathsAnswer[Numbers]):
    """Each entry is compared as a `Number` is. A flat key is a vector, typed either way up.

    The sign or scale that may differ is one for the whole matrix, or one for `each` row or
    column. The order that may differ is of a vector's entries, or of a matrix's rows (columns, if
    `each` says so). `accept` is given only arrays of the key's shape.
    """

    kind = "matrix"

    def __init__(
        self,
        key: ArrayLike,
        *,
        called: Called = (),
        exact: bool = False,
        tolerance: float | None = None,
        absolute: float | None = None,
        up_to_sign: bool = False,
        up_to_scale: bool = False,
        up_to_order: bool = False,
        each: Literal["row", "column"] | None = None,
        accept: Callable[[Array], bool] | None = None,
    ):
        self.key = _key_array(key)
        if each not in (None, "row", "column") or (each and self.key.ndim == 1):
            raise ValueError('`each` is "row" or "column", and needs a key that has both.')
        if up_to_order and (up_to_sign or up_to_scale) and self.key.ndim == 2 and not each:
            raise ValueError("Say with `each` whether rows or columns are free in order and size.")
        self._tolerance = Tolerance.of(tolerance, absolute, exact)
        self._up_to_sign, self._up_to_scale, self._up_to_order = (
            up_to_sign,
            up_to_scale,
            up_to_order,
        )
        self._each, self._called = each, asked.names(called)
        self._accept = accept
        if accept and not accept(self.key.copy()):
            raise ValueError("`accept` refuses the key.")

    def preview(self, typed: str) -> str:
        return self._read(typed).latex

    def value(self, typed: str) -> Array:
        """Flat if the key is a vector and a row or a column was typed; else with two axes."""
        return _laid_like(self._read(typed).array, self.key).copy()

    @property
    def trivial(self) -> bool:
        return bool((np.abs(self.key) < ZERO).all())

    @property
    def key_text(self) -> str:
        return _write(write_numbers(self.key, self._accepts), self.key)

    def wrong_text(self, mistake: Mistake) -> str:
        wrong = _key_array(mistake.wrong)
        return _write(write_numbers(wrong, lambda written: self._equal(written, wrong)), wrong)

    def _read(self, typed: str) -> Numbers:
        either_sign = self._up_to_sign or self._up_to_scale
        return read_numbers(typed, self._called, matrix=True, either_sign=either_sign)

    def _is_right(self, reading: Numbers) -> bool:
        return self._accepts(reading.array)

    def _accepts(self, array: Array) -> bool:
        if not self._accept:
            return self._equal(array, self.key)
        typed = _laid_like(array, self.key)
        return typed.shape == self.key.shape and bool(self._accept(typed.copy()))

    def _matches(self, reading: Numbers, wrong: ArrayLike) -> bool:
        return self._equal(reading.array, _key_array(wrong))

    def _equal(self, typed: Array, key: Array) -> bool:
        typed = _laid_like(typed, key)
        if typed.shape != key.shape:
            return False
        if key.ndim == 1 and self._up_to_order:
            typed, key = np.sort(typed), np.sort(key)
            flips = self._up_to_sign or self._up_to_scale
            return self._alike(typed, key) or (flips and self._alike(typed[::-1], key))
        if key.ndim == 1 or not (self._each or self._up_to_order):
            return self._alike(typed, key)
        if self._each == "column":
            typed, key = typed.T, key.T
        if not self._up_to_order:
            return all(map(self._alike, typed, key))
        return _can_pair([[self._alike(line, wanted) for wanted in key] for line in typed])

    def _alike(self, typed: Array, key: Array) -> bool:
        close = self._tolerance.close
        if close(typed, key).all():
            return True
        if self._up_to_scale:
            return self._tolerance.proportional(typed, key)
        return self._up_to_sign and bool(close(-typed, key).all())

    def _diagnose(self, reading: Numbers) -> Diagnosis | None:
        key, typed = self.key, _laid_like(reading.array, self.key)
        if key.ndim == 2 and not self._accept and self._equal(typed.T, key):
            return TRANSPOSED
        if typed.shape != key.shape:
            return wrong_shape(f"Yours is {_describe(typed)}; the answer is {_describe(key)}.")
        if self._accept:
            return None
        if self._equal(-typed, key):
            return WRONG_SIGN
        signs, places = (1, -1) if self._up_to_sign else (1,), reading.last_places(typed)
        for sign in signs:
            if rounded := self._tolerance.too_few_figures(sign * typed, key, places):
                return rounded
        # A ratio within rounding of 1 is no factor, and one entry is always in some ratio.
        with np.errstate(all="ignore"):
            apart = abs(np.abs(typed).max() / np.abs(key).max() - 1) > 0.05
        if apart and (np.abs(key) >= ZERO).sum() > 1 and self._tolerance.proportional(typed, key):
            return CONSTANT_FACTOR
        if self._up_to_scale or self._up_to_order or self._each:
            return None  # no entry is wrong by itself
        right = [self._tolerance.close(sign * typed, key) for sign in signs]
        return _wrong_entries(
            np.argwhere(~max(right, key=np.count_nonzero)) + 1, key.size, len(signs)
        )


def _wrong_entries(places: NDArray[np.intp], size: int, signs: int) -> Diagnosis | None:
    """Points at a slip, but not at an answer that is mostly wrong. With a free sign, an answer
    that is half right could be either half."""
    if len(places) > _MOST_POINTED_OUT or 2 * len(places) > size - (signs > 1):
        return None
    named = [f"entry {p[0]}" if len(p) == 1 else f"row {p[0]}, column {p[1]}" for p in places]
    return Diagnosis("wrong-entry", f"Check {' and '.join(named)}. The rest is right.")


def _key_array(key: ArrayLike) -> Array:
    array = finite_array(key)
    if array.ndim not in (1, 2) or not 0 < array.size <= MAX_KEY_ENTRIES:
        raise ValueError(f"A key is a vector or a matrix of 1 to {MAX_KEY_ENTRIES} entries.")
    return array


def _laid_like(typed: Array, key: Array) -> Array:
    return typed.ravel() if key.ndim == 1 and 1 in typed.shape else typed


def _describe(array: Array) -> str:
    if array.ndim == 1:
        return f"a vector of length {array.size}"
    return rf"${array.shape[0]} \times {array.shape[1]}$"


def _write(entries: list[str], key: Array) -> str:
    width = key.shape[1] if key.ndim == 2 else 1
    rows = (", ".join(entries[start : start + width]) for start in range(0, len(entries), width))
    return f"[{'; '.join(rows)}]"


def _can_pair(alike: list[list[bool]]) -> bool:
    """Whether each typed line can have a line of the key to itself (bipartite matching)."""
    owners: dict[int, int] = {}

    def place(line: int, tried: set[int]) -> bool:
        for wanted, fits in enumerate(alike[line]):
            if fits and wanted not in tried:
                tried.add(wanted)
                if wanted not in owners or place(owners[wanted], tried):
                    owners[wanted] = line
                    return True
        return False

    return all(place(line, set()) for line in range(len(alike)))
