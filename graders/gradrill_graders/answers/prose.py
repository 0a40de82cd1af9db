"""An explanation in the student's own words, which a person marks against a scheme."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.verdicts import Unreadable

MAX_CHARACTERS = 20_000


@dataclass(frozen=True)
class Point:
    """One thing that earns marks. Unless it is given an `id`, it is known by its place, from 1."""

    text: str
    marks: float = 1
    _: KW_ONLY
    id: str = ""


class Prose(Answer):
    """The points may add up to more than the part is worth, as in "any three of these"."""

    kind = "prose"

    def __init__(self, model: str, scheme: Sequence[Point]) -> None:
        if not isinstance(model, str) or not model.strip():
            raise ValueError("Prose needs a model answer.")
        if not scheme or not all(isinstance(p, Point) and p.marks > 0 for p in scheme):
            raise ValueError("A scheme is a list of Point, each of which is worth some marks.")
        self.model = model
        self.scheme = [replace(p, id=p.id or str(place)) for place, p in enumerate(scheme, 1)]
        if len({point.id for point in self.scheme}) != len(scheme):
            raise ValueError("Two points have the same id.")

    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        try:
            self.preview(typed)
        except Unreadable as error:
            return Check("unreadable", message=error.message)
        return Check("awaiting")

    def preview(self, typed: str) -> str:
        if len(typed) > MAX_CHARACTERS:
            raise Unreadable(f"A written answer can have {MAX_CHARACTERS:,} characters.")
        return ""

    def value(self, typed: str) -> str:
        return typed

    @property
    def trivial(self) -> bool:
        return False

    @property
    def key_text(self) -> str:
        return self.model

    def texts(self) -> Iterator[str]:
        yield self.model
        yield from (point.text for point in self.scheme)

    def wrong_text(self, mistake: Mistake) -> str:
        raise ValueError("Prose has no listed mistakes, since a person marks it.")
