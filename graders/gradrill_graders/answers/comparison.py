"""Decides whether two expressions are equal, from their values at the sample points.

Both of these must hold, over the points at which the key is defined:

- No point refutes it. A point does if any entry differs by more than 1e-9 of itself plus the
  rounding noise measured in both values. So a tiny value is not zero, and neither cancellation
  nor an ill-conditioned inverse makes a right answer fail.
- Nearly all the moderate points confirm it, with no allowance for the answer's own noise. So an
  answer cannot pass by being noisy or undefined, yet it may overflow at an extreme point, or
  have no value when the sizes are in an unusual order, as (XᵀX)⁻¹ has none for a wide X.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.sampling import USUAL_DRAWS, moderate_count

TIGHT = 1e-9
_CONFIRMS = 1e-6  # of the largest entry
_NEARLY_ALL = 0.85  # not all, as k²/k is k though it is undefined at 0


@dataclass(frozen=True)
class Values:
    """An expression's values in each sample, as arrays with the axes (copy, point, entry)."""

    samples: list[Array]

    def times(self, factor: float) -> "Values":
        return Values([factor * values for values in self.samples])

    def without_factor(self) -> "Values":
        """Scales each pair of points to size 1, which removes a positive factor that they share."""
        pairs = [values.reshape(3, values.shape[1] // 2, -1) for values in self.samples]
        return Values([pair / np.abs(pair).max(-1, keepdims=True) for pair in pairs])

    def without_constant(self) -> "Values":
        """The difference within each pair of points, which removes a constant that they share."""
        # A copy is disturbed alike at all points, so its noise would cancel if it met itself.
        return Values([values[:, ::2] - values[[0, 2, 1], 1::2] for values in self.samples])

    @property
    def shares_defined(self) -> list[float]:
        return [float(_moderate(np.isfinite(values[0]).all(-1)).mean()) for values in self.samples]

    @property
    def is_constant(self) -> bool:
        firsts = []
        for values in self.samples:
            values = values[:, np.isfinite(values[0]).all(-1)]
            if values.size:
                firsts.append(values[:, :1, :1])
                same = np.broadcast_to(values[:, :1], values.shape)
                if not Values([values]).equals(Values([same])):
                    return False
        return bool(firsts) and all(Values(firsts[:1]).equals(Values([f])) for f in firsts)

    def equals(self, key: "Values", tolerance: float = TIGHT) -> bool:
        defined = confirmed = 0
        for draw, (typed, wanted) in enumerate(zip(self.samples, key.samples, strict=True)):
            size, error, key_noise = np.abs(wanted[0]), np.abs(typed[0] - wanted[0]), _noise(wanted)
            # Comparisons with NaN are false, so an undefined value neither refutes nor confirms.
            if (error > tolerance * size + key_noise + _noise(typed)).any():
                return False
            if draw >= USUAL_DRAWS:
                continue
            scale = size.max(-1, keepdims=True)
            allowed = max(tolerance, _CONFIRMS) * np.where(scale == 0, 1, scale) + np.fmax(
                key_noise, 0
            )
            defined += int(_moderate(np.isfinite(scale)).sum())
            confirmed += int(_moderate((error <= allowed).all(-1)).sum())
        return confirmed >= _NEARLY_ALL * defined > 0

    def ratio_to(self, key: "Values") -> float:
        """The typical ratio of this to the key, or NaN."""
        ratios = np.concatenate(
            [(a[0] / b[0]).ravel() for a, b in zip(self.samples, key.samples, strict=True)]
        )
        ratios = np.sort(ratios[np.isfinite(ratios) & (ratios != 0)])
        return float(ratios[ratios.size // 2]) if ratios.size else np.nan


def _moderate(by_point: ArrayLike) -> NDArray[np.bool_]:
    points = np.asarray(by_point)
    return points[: moderate_count(len(points))]


def _noise(values: Array) -> Array:
    return np.asarray(np.abs(values[1:] - values[0]).max(0))
