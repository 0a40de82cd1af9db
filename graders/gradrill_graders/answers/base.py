"""What every kind of typed answer does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Generic, Self, TypeVar

from numpy.random import Generator

from gradrill_graders.flaws import current_line
from gradrill_graders.reports import WorkedLine
from gradrill_graders.verdicts import Diagnosis, Unreadable, Verdict

WRONG_SIGN = Diagnosis("wrong-sign", "The sign is wrong.")
TRANSPOSED = Diagnosis("transposed", "This is the transpose of the answer.")
CONSTANT_FACTOR = Diagnosis("constant-factor", "This is off by a constant factor.")


def wrong_shape(message: str) -> Diagnosis:
    return Diagnosis("wrong-shape", message)


def exact_share(share: float) -> Fraction:
    """Quizzes write a third of the marks as 0.3333333."""
    if not -1 <= share <= 1:
        raise ValueError("A share of the marks is from -1 to 1.")
    near = Fraction(share).limit_denominator(100)
    return near if abs(near - share) < 1e-5 else Fraction(share)


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that students are known to give. `wrong` is a key of the answer's kind."""

    id: str
    wrong: Any
    message: str
    line: int | None = field(default_factory=current_line, init=False, compare=False)


@dataclass(frozen=True)
class Check:
    verdict: Verdict
    score: Fraction = Fraction(0)
    message: str = ""  # plain text
    position: int | None = None  # from 0, in the text as typed
    mistakes: tuple[Diagnosis, ...] = ()
    notes: tuple[str, ...] = ()  # Markdown, for a student who was right
    lines: tuple[WorkedLine, ...] = ()  # of a working

    @property
    def first_false(self) -> int | None:
        return next((line.number for line in self.lines if line.status == "false"), None)

    @property
    def first_unreadable(self) -> int | None:
        return next((line.number for line in self.lines if line.status == "unreadable"), None)


class Answer(ABC):
    """A key, and the rules by which typed text is compared with it."""

    kind: str
    is_pool = False  # whether a variant shows only some of its options

    @abstractmethod
    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        """Marks the text. Never raises."""

    @abstractmethod
    def preview(self, typed: str) -> str:
        """How the text is read, as LaTeX, whatever the key. Raises Unreadable."""

    @abstractmethod
    def value(self, typed: str) -> Any:
        """What the text is read as, fit to build another key from. Raises Unreadable."""

    @property
    @abstractmethod
    def trivial(self) -> bool:
        """Whether the key is degenerate, so that giving it shows no understanding."""

    @property
    @abstractmethod
    def key_text(self) -> str:
        """The key as a student could type it."""

    @property
    def key_latex(self) -> str:
        return self.preview(self.key_text)

    @abstractmethod
    def wrong_text(self, mistake: Mistake) -> str:
        """The mistake as a student could type it. Raises ValueError if it is not a valid key."""

    def check_finally(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        """As `check`, when the text cannot be sent back, so that what can be read must count."""
        return self.check(typed, mistakes)

    def texts(self) -> Iterator[str]:
        """The Markdown in it that a student may be shown."""
        return iter(())

    def filled(self, fill: Callable[[str], str]) -> Self:
        """This key, with its options known by their text once its placeholders are filled."""
        return self

    def deal(self, rng: Generator) -> list[str]:
        """The ids of the options to show in one variant, in order."""
        return []

    @property
    def offered(self) -> set[str]:
        """The ids of all the options that can be shown."""
        return set()

    def showing(self, ids: Sequence[str]) -> Self:
        """This key, with only the options that were dealt."""
        return self

    def out_of(self, marks: float) -> Self:
        """This key, for a part that has so many marks."""
        return self

    def read_as(self, other: "Answer") -> Self:
        """This key, for text that was typed as an answer to the other."""
        return self


Reading = TypeVar("Reading")


class MathsAnswer(Answer, Generic[Reading]):
    """The steps of marking that numbers, matrices, shapes and expressions share."""

    _called: tuple[str, ...] = ()
    _count = False

    def read_as(self, other: Answer) -> Self:
        twin = copy(self)
        if isinstance(other, MathsAnswer):
            twin._called, twin._count = other._called or self._called, other._count or self._count
        return twin

    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        try:
            reading = self._read(typed)
            if self._is_right(reading):
                return Check("correct", Fraction(1))
            named = tuple(Diagnosis(m.id, m.message) for m in mistakes if self._makes(m, reading))
            general = None if named else self._diagnose(reading)
        except Unreadable as error:
            return Check("unreadable", message=error.message, position=error.position)
        except Exception as error:  # an author's predicate or mistake, say: it must cost no mark
            return Check("fault", message=f"Marking failed with {type(error).__name__}.")
        return Check("incorrect", mistakes=(general,) if general else named)

    def _makes(self, mistake: Mistake, reading: Reading) -> bool:
        try:
            return self._matches(reading, mistake.wrong)
        except ValueError:
            # A mistake worked out from a carried-forward answer may have no value. The mark stands.
            return False

    @abstractmethod
    def _read(self, typed: str) -> Reading: ...

    @abstractmethod
    def _is_right(self, reading: Reading) -> bool: ...

    @abstractmethod
    def _matches(self, reading: Reading, wrong: Any) -> bool:
        """Whether this is what a mistake gives, allowing the same freedoms as for the key."""

    @abstractmethod
    def _diagnose(self, reading: Reading) -> Diagnosis | None:
        """The general mistake that a wrong answer certainly makes, if any."""
