"""A problem: `draw` picks plain parameters, which are stored, and `ask` turns them into a question.

The split lets an attempt be shown and marked again later, whatever happens to random generators.
"""

import inspect
import json
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import lru_cache
from typing import Any, get_args

import msgspec
import numpy as np
from numpy.random import Generator

from gradrill_graders.authoring.question import Question
from gradrill_graders.files.naming import LISTS, not_written_out
from gradrill_graders.files.pictures import address
from gradrill_graders.files.pinning import File
from gradrill_graders.flaws import FILENAME, Flaw
from gradrill_graders.reports import Difficulty, GivenFile, Kind, Parameters, ProblemInfo, Variant

MAX_DRAWS = 100
_NOTHING = "nothing by a function marked with @problem.draw"

Draw = Callable[[Generator], Parameters]
Ask = Callable[..., Question]

_signature = lru_cache(maxsize=2)(inspect.signature)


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
        kind: Kind = "by-hand",
        related: Sequence[str] = (),
        given: Sequence[str] = (),
        kept: Sequence[str] = (),
        pictures: Sequence[str] = (),
    ) -> None:
        """Files that are `given` are for the student too, and those `kept` for the judge alone.

        `pictures` lists those whose names the text has only once its placeholders are filled.
        """
        for value, choices in ((difficulty, get_args(Difficulty)), (kind, get_args(Kind))):
            if value not in choices:
                raise ValueError(f"{value!r} is not one of {', '.join(choices)}.")
        info = ProblemInfo(title, topic, summary, minutes, difficulty, source, kind)
        self.info = msgspec.convert(asdict(info) | {"related": related}, ProblemInfo)
        self._draw: Draw = lambda _: {}
        self._ask: Ask | None = None
        self._listed = {"given": given, "kept": kept, "pictures": pictures}
        self.files: tuple[File, ...] = ()
        self._addresses: dict[str, str] = {}

    def take(self, files: tuple[File, ...]) -> None:
        """Those that were fetched for it."""
        fetched = {(file.name, file.role) for file in files}
        for argument, names in self._listed.items():
            if not fetched.issuperset((name, LISTS[argument]) for name in names):
                raise not_written_out(argument, None)
        shown = (file for file in files if file.role in ("given", "picture"))
        self.files, self._addresses = files, {f.name: address(f.content.digest) for f in shown}

    @property
    def given_files(self) -> tuple[GivenFile, ...]:
        given = (file for file in self.files if file.role == "given")
        return tuple(GivenFile(f.name, f.content.size, f.content.digest) for f in given)

    def draw(self, function: Draw) -> Draw:
        """Declares how parameters are drawn. Arrays among them reach `ask` as lists."""
        self._draw = function
        return function

    def ask(self, function: Ask) -> Ask:
        """Declares the question, which must depend on the parameters alone."""
        self._ask = function
        return function

    @property
    def draw_line(self) -> int | None:
        return _line_of(self._draw)

    @property
    def ask_line(self) -> int | None:
        return _line_of(self._ask)

    def variant(self, seed: int) -> Variant:
        """Numbers for which a mistake would pass, or look like another, are redrawn."""
        rng = np.random.default_rng(seed)
        for parameters in self.draws(rng):
            question = self.question(parameters)
            unfit = (m for part in question.parts.values() for m in part.indistinct_mistakes())
            if not (mistake := next(unfit, None)):
                return question.variant(parameters, question.deal(rng))
        assert mistake
        message = f"The mistake {mistake.id} keeps giving the key, or the same as another mistake."
        raise Flaw("mistake", message, mistake.line)

    def draws(self, rng: Generator) -> Iterator[Parameters]:
        for _ in range(MAX_DRAWS):
            drawn = self._call("draw", self._draw, dict, rng)
            try:
                parameters = json.loads(json.dumps(drawn, default=_listed, allow_nan=False))
            except (TypeError, ValueError) as error:
                message = f"`draw` must return finite, plain data. {error}"
                raise Flaw("runs", message, self.draw_line) from None
            yield parameters

    def question(self, parameters: Parameters) -> Question:
        if not self._ask:
            raise Flaw("runs", "No function is marked with @problem.ask.", None, "Problem(")
        question: Question = self._call("ask", self._ask, Question, **deepcopy(parameters))
        question.values, question.addresses = parameters | question.values, self._addresses
        return question

    @staticmethod
    def _call(name: str, function: Any, wanted: type, /, *arguments: Any, **named: Any) -> Any:
        try:
            _signature(function).bind(*arguments, **named)
        except TypeError as error:
            given = ", ".join(named) or ("a random generator" if arguments else _NOTHING)
            raise Flaw("runs", f"`{name}` is given {given}: {error}.", _line_of(function)) from None
        if not isinstance(result := function(*arguments, **named), wanted):
            message = f"`{name}` must return a {wanted.__name__}, not a {type(result).__name__}."
            raise Flaw("runs", message, _line_of(function))
        return result


def _line_of(function: object) -> int | None:
    code = getattr(function, "__code__", None)
    return code.co_firstlineno if code and code.co_filename == FILENAME else None


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"It has a {type(value).__name__}.")
