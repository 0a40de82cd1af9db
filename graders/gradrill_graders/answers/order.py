"""An answer that is the steps of a derivation, in an order that works."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from numpy.random import Generator

from gradrill_graders.answers.base import Check
from gradrill_graders.answers.selection import Option, Selection, shuffled
from gradrill_graders.verdicts import Diagnosis, verdict_of

_SHUFFLES = 20


@dataclass(frozen=True, eq=False)
class Step(Option):
    """It needs the steps in `after`; by default, the one listed before it.

    A step's explanation says why it is needed, and a distractor's why it does not belong.
    """

    explanation: str = ""
    mistake: str = ""
    after: Sequence["Step"] | None = None


class Order(Selection[Step]):
    """Every step must be used, after those that it needs, and none of the `show` distractors.

    The score is the share of the answer that is sound, up to where it first goes wrong.
    """

    kind = "order"

    def __init__(
        self, steps: Sequence[Step], distractors: Sequence[Step] = (), show: int | None = None
    ) -> None:
        super().__init__([*steps, *distractors])
        if len(steps) < 2:
            raise ValueError("There must be at least two steps to put in order.")
        self._distractors, self._show = distractors, show
        self.is_pool = show is not None and show < len(distractors)
        self._needs: dict[Step, Sequence[Step]] = {}
        for place, step in enumerate(steps):
            needs = steps[:place][-1:] if step.after is None else step.after
            if any(need not in self._needs for need in needs):
                raise ValueError(f"{step.text!r} needs a step that is not listed before it.")
            self._needs[step] = needs

    def deal(self, rng: Generator) -> list[str]:
        options = [*self._needs, *shuffled(rng, self._distractors)[: self._show]]
        for _ in range(_SHUFFLES):  # bounded, since with no dependencies every order is right
            options = shuffled(rng, options)
            if self._mark([step for step in options if step in self._needs]).score < 1:
                break
        return self._ids(options)

    @property
    def key_text(self) -> str:
        return ",".join(self._ids(self._needs))

    def _mark(self, chosen: list[Step]) -> Check:
        sound, mistake = self._first_slip(chosen)
        score = Fraction(sound, max(len(chosen), len(self._needs)))
        return Check(verdict_of(float(score)), score, mistakes=(mistake,) if mistake else ())

    def _first_slip(self, chosen: list[Step]) -> tuple[int, Diagnosis | None]:
        for place, step in enumerate(chosen):
            lead = f"Your step {place + 1}"
            if step not in self._needs:
                return place, step.diagnosis(f"{lead} does not belong:")
            if lacking := next(
                (need for need in self._needs[step] if need not in chosen[:place]), None
            ):
                message = f"{lead} comes too soon. {lacking.explanation}"
                return place, Diagnosis(lacking.mistake or "step-too-early", message.strip())
        if len(chosen) < len(self._needs):
            return len(chosen), Diagnosis(
                "steps-missing", "This is right so far, but not finished."
            )
        return len(chosen), None
