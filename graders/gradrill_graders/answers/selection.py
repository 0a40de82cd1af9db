"""What choices and orderings share: the student picks from options, and answers with their ids."""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from inspect import cleandoc
from typing import Generic, Self, TypeVar

from numpy.random import Generator

from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.verdicts import Diagnosis, Unreadable


def _id_of(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:8]


@dataclass(frozen=True, eq=False)
class Option:
    """`explanation` is shown to a student who goes wrong over it, under the name `mistake`."""

    text: str
    explanation: str
    mistake: str

    @property
    def id(self) -> str:
        """Says nothing of the key, and survives any edit to the problem but one to this text."""
        return _id_of(self.text)

    def diagnosis(self, lead: str) -> Diagnosis:
        return Diagnosis(self.mistake or f"option-{self.id}", self.said(lead))

    def said(self, lead: str) -> str:
        """Text of several lines may be a table or code, which cannot start in mid-sentence."""
        text, explanation = cleandoc(self.text), cleandoc(self.explanation)
        if "\n" in text + explanation:
            quoted = text if "\n" in text else f"“{text}”"
            return f"{lead}\n\n{quoted}\n\n{explanation}".strip()
        return f"{lead} “{text}” {explanation}".strip()


Kind = TypeVar("Kind", bound=Option)


class Selection(Answer, Generic[Kind]):
    """Until it is told which are shown, and in what order, it offers every option."""

    labels: Sequence[str] = ()  # for the options shown, in order, if they need any

    def __init__(self, options: Sequence[Kind]) -> None:
        self.options = {option.id: option for option in options}
        if len(self.options) < len(options):
            raise ValueError("Two options have the same text.")

    def filled(self, fill: Callable[[str], str]) -> Self:
        """Or "<<right>>" would have one id in every variant, which a student could learn."""
        twin = copy(self)
        twin.options = {}
        for id, option in self.options.items():
            own = _id_of(fill(option.text)) if "<<" in option.text else id
            is_taken = own in twin.options or own in self.options
            twin.options[id if is_taken else own] = option
        return twin

    @property
    def _known(self) -> dict[str, Kind]:
        """A stored variant may know an option by its unfilled text."""
        return {option.id: option for option in self.options.values()} | self.options

    @property
    def offered(self) -> set[str]:
        return set(self._known)

    def _ids(self, options: Iterable[Kind]) -> list[str]:
        ids = {option: id for id, option in self.options.items()}
        return [ids.get(option, option.id) for option in options]

    def texts(self) -> Iterator[str]:
        return (text for each in self.options.values() for text in (each.text, each.explanation))

    def showing(self, ids: Sequence[str]) -> Self:
        dealt, known = copy(self), self._known
        dealt.options = {id: known[id] for id in ids}
        return dealt

    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        try:
            return self._mark(self.value(typed))
        except Unreadable as error:
            return Check("unreadable", message=error.message, position=error.position)

    @abstractmethod
    def _mark(self, chosen: list[Kind]) -> Check: ...

    def value(self, typed: str) -> list[Kind]:
        """The options cited, in order. Ids are separated by commas or spaces."""
        chosen: list[Kind] = []
        for word in re.finditer(r"[^\s,]+", typed):
            if (option := self.options.get(word[0].lower())) is None:
                cause = f"{word[0][:20]!r} is not the id of an option here."
                raise Unreadable(cause, position=word.start())
            if option in chosen:
                raise Unreadable("An option is given twice.", position=word.start())
            chosen.append(option)
        if not chosen:
            raise Unreadable("Nothing has been chosen.", position=0)
        return chosen

    def preview(self, typed: str) -> str:
        places = {option: place for place, option in enumerate(self.options.values(), 1)}
        return ", ".join(str(places[option]) for option in self.value(typed))

    @property
    def trivial(self) -> bool:
        return False

    def wrong_text(self, mistake: Mistake) -> str:
        raise ValueError("Name a mistake on the option that it concerns, with `mistake=`.")


def shuffled(rng: Generator, options: Sequence[Kind]) -> list[Kind]:
    return [options[place] for place in rng.permutation(len(options))]
