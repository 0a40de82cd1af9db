"""A problem: `draw` picks plain parameters, which are stored, and `ask` turns them into a question.

The split lets an attempt be shown and marked again later, whatever happens to random generators.
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from gradrill_graders.authoring.question import Question
from gradrill_graders.reports import Difficulty, Parameters, ProblemInfo

Draw = Callable[[Generator], Parameters]
Ask = Callable[..., Question]


class Problem:
    def __init__(
        self,
        title: str,
        *,
        topic: str,
        minutes: int,
        summary: str = "",
        difficulty: Difficulty = "medium",
        source: str = "",
    ) -> None:
        self.info = ProblemInfo(title, topic, summary, minutes, difficulty, source)
        self._draw: Draw = lambda _: {}
        self._ask: Ask | None = None

    def draw(self, function: Draw) -> Draw:
        """Declares how parameters are drawn. Arrays among them reach `ask` as lists."""
        self._draw = function
        return function

    def ask(self, function: Ask) -> Ask:
        """Declares the question, which must depend on the parameters alone."""
        self._ask = function
        return function

    def parameters(self, seed: int) -> Parameters:
        drawn = self._draw(np.random.default_rng(seed))
        as_stored: Parameters = json.loads(json.dumps(drawn, default=_listed, allow_nan=False))
        return as_stored

    def question(self, parameters: Parameters) -> Question:
        if not self._ask:
            raise ValueError("The problem has no function marked with @problem.ask.")
        return self._ask(**parameters)


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"A parameter must be plain data, not a {type(value).__name__}.")
