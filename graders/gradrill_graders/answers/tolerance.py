"""When a typed number counts as the key, and how a key is written so that it does."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.verdicts import Diagnosis

RELATIVE = 1e-3
FIGURES = 3
ZERO = 1e-12  # a key smaller than this is zero, with rounding error
NEAR_ZERO = 1e-6  # how far from a key of zero an answer may be
_ROUNDING = 1e-14  # what floating point may do to an exact answer such as 0.1*30


def finite_array(key: ArrayLike) -> Array:
    try:
        given = np.asarray(key)
        if given.dtype.kind not in "biufO":
            raise TypeError
        array = given.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"The key {key!r} is not made of real numbers in equal rows.") from None
    if not np.isfinite(array).all():
        raise ValueError(f"The key {key!r} is not finite.")
    return array


def last_place(values: Array, figures: int) -> Array:
    """The place value of each number's last significant figure."""
    return np.asarray(
        10.0 ** (np.floor(np.log10(np.maximum(np.abs(values), 1e-290))) - figures + 1)
    )


def is_multiple(values: Array, place: Array | float) -> NDArray[np.bool_]:
    steps = values / place
    return np.asarray(np.abs(steps - np.rint(steps)) < 1e-9)


def is_rounded(typed: Array, key: Array, place: Array | float) -> NDArray[np.bool_]:
    """Whether each number is the key rounded to this place. A tie may go either way."""
    return is_multiple(typed, place) & (np.abs(typed - key) <= place * (0.5 + 1e-9))


@dataclass(frozen=True)
class Tolerance:
    relative: float = RELATIVE
    absolute: float = 0.0
    figures: int | None = FIGURES
    exact: bool = False

    @classmethod
    def of(cls, relative: float | None, absolute: float | None, exact: bool) -> "Tolerance":
        """A tolerance that the author states replaces the whole default rule."""
        stated = [value for value in (relative, absolute) if value is not None]
        if exact and stated:
            raise ValueError("An exact answer has no tolerance.")
        if not all(0 <= value < np.inf for value in stated) or (relative or 0) >= 1:
            raise ValueError("A tolerance is at least 0, and a relative one is below 1.")
        return cls(relative or 0.0, absolute or 0.0, None, exact) if exact or stated else cls()

    def close(self, typed: Array, key: Array) -> NDArray[np.bool_]:
        """Entry by entry, so that a large entry cannot hide a wrong small one."""
        size = np.abs(key)
        near_zero = self.absolute * (1 + 1e-9) or (ZERO if self.exact else NEAR_ZERO)
        allowed = np.maximum(size * self.relative, self.absolute) * (1 + 1e-9) + size * _ROUNDING
        if self.exact:
            allowed = np.where(size < 2**53, np.minimum(allowed, 0.25), allowed)
        with np.errstate(all="ignore"):
            close = np.abs(typed - key) <= np.where(size < ZERO, near_zero, allowed)
            if self.figures:
                close |= is_rounded(typed, key, last_place(key, self.figures))
        return np.asarray(close)

    def proportional(self, typed: Array, key: Array) -> bool:
        """Whether one factor, of either sign but not zero, takes the key to what was typed."""
        zero = np.abs(key) < ZERO
        if zero.all() or not typed.any():
            return bool(zero.all() and self.close(typed, key).all())
        if (np.abs(typed[zero]) > NEAR_ZERO * np.abs(typed).max()).any():
            return False
        typed, key = typed[~zero], key[~zero]
        with np.errstate(all="ignore"):
            slack = np.abs(typed) * (self.relative + _ROUNDING)
            if self.figures:  # a whole number was not rounded
                place = last_place(typed, self.figures)
                rounded = is_multiple(typed, place) & ~is_multiple(typed, 1.0)
                slack = np.maximum(slack, rounded * place / 2)
            slack = np.maximum(slack, self.absolute * np.abs(typed).max() / np.abs(key).max())
            factors, spread = typed / key, slack / np.abs(key)
            return bool((factors - spread).max() <= (factors + spread).min())

    def too_few_figures(self, typed: Array, key: Array, typed_to: Array) -> Diagnosis | None:
        """The diagnosis, if every wrong entry is the key rounded to two figures or two places, and
        was typed no further than that: 0.120 is not 0.121 rounded too far."""
        with np.errstate(all="ignore"):
            rounded = is_rounded(typed, key, last_place(key, 2)) & ~is_multiple(key, 1.0)
            for place in (1e-2, 1e-3, 1e-4):
                rounded |= is_rounded(typed, key, place) & (typed != 0)
            rounded &= is_rounded(typed, key, typed_to)
        if self.exact or not (rounded | self.close(typed, key)).all():
            return None
        wanted = f"at least {self.figures} significant figures" if self.figures else "more figures"
        return Diagnosis("too-few-figures", f"This is rounded too far. Give {wanted}.")


def write_numbers(key: Array, accepted: Callable[[Array], bool]) -> list[str]:
    """The entries, as briefly as they can be written and still be accepted."""
    for figures in (6, 12):
        written = [_write(float(entry), figures) for entry in key.flat]
        if accepted(np.reshape([float(Fraction(text)) for text in written], key.shape)):
            return written
    return [repr(float(entry)) for entry in key.flat]


def _write(value: float, figures: int) -> str:
    if abs(value) < ZERO:
        return "0"
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    decimal, fraction = f"{value:.{figures}g}", Fraction(value).limit_denominator(100)
    is_fraction = abs(fraction - value) < _ROUNDING * abs(value) and abs(value) < 1000
    return str(fraction) if is_fraction and Fraction(decimal) != fraction else decimal
