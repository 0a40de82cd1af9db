"""A problem: `draw` picks plain parameters, which are stored, and `ask` turns them into a question.

The split lets an attempt be shown and marked again later, whatever happens to random generators.
"""

import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.random import Generator

from gradrill_graders.authoring.question import Question
from gradrill_graders.reports import Difficulty, Parameters, ProblemInfo, Variant

MAX_DRAWS = 100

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

    def variant(self, seed: int) -> Variant:
        """Numbers for which a mistake would pass, or look like another, are redrawn."""
        rng = np.random.default_rng(seed)
        for _ in range(MAX_DRAWS):
            parameters = json.loads(json.dumps(self._draw(rng), default=_listed, allow_nan=False))
            question = self.question(parameters)
            unfit = [id for id, part in question.parts.items() if not part.mistakes_are_distinct()]
            if not unfit:
                return question.variant(parameters, question.deal(rng))
        raise ValueError(f"In part {unfit[0]}, a mistake keeps giving the key or another mistake.")

    def question(self, parameters: Parameters) -> Question:
        if not self._ask:
            raise ValueError("The problem has no function marked with @problem.ask.")
        question = self._ask(**deepcopy(parameters))
        question.values = parameters | question.values
        return question


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"A parameter must be plain data, not a {type(value).__name__}.")
