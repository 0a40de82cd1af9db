"""The names that a working gives to things. Each stays a name, so it can be differentiated by."""

import re
from typing import NamedTuple

from gradrill_graders.answers.maths import calculus, indices
from gradrill_graders.answers.maths.names import name_of
from gradrill_graders.answers.maths.text import BREAK, Text
from gradrill_graders.answers.maths.tree import FITTING, SCALAR, Node
from gradrill_graders.answers.statements import definitions, showing
from gradrill_graders.answers.working import notation
from gradrill_graders.answers.working.task import DUMMY, Task, symbol
from gradrill_graders.verdicts import Unreadable

MAX_NAMES = 30

_LABEL = re.compile(
    r"(?P<whole>(?P<stem>[^\W\d_][\w\u0302-\u0304]*?(?:_\{\w+\})??(?:\^\{?\(\d\)\}?)?'?)"
    r"(?:(?:_\{?|\[)(?P<places>[a-z](?:,? ?[a-z])?)[}\]]?)?)(?:\((?P<arguments>[\w, ;|\u0302]+)\))?"
)
# Such as p(y|X, w) or E[f(x)], which mean only what the working says that they do.
_TITLE = re.compile(rf"(?:-? ?(?:ln|log) ?)?{notation.NAME}(?:{notation.GROUP})?")
_PROGRAMMED = re.compile(r"(?:d|grad_?|d[A-Za-z]_?d)(.+)")


class Label(NamedTuple):
    whole: str  # with its indices, but not its arguments
    stem: str
    places: str
    arguments: str


def label_in(text: Text) -> Label | None:
    """What a side would name, if it were new."""
    chars = text.chars.replace(BREAK, "")
    if len(chars) > 60:
        return None
    match = _LABEL.fullmatch(chars)
    if match and "|" not in chars:
        places = re.sub("[, ]", "", match["places"] or "")
        return Label(match["whole"], match["stem"], places, match["arguments"] or "")
    return Label(text.chars, text.chars, "", "") if _TITLE.fullmatch(chars) else None


class Glossary:
    def __init__(self, task: Task):
        self.task = task
        self.vocabulary = task.vocabulary
        self.definitions = dict(task.definitions)
        self.count = 0

    def is_own(self, name: str) -> bool:
        return name in self.definitions and name not in self.task.definitions

    def define(self, label: Label, value: Node) -> Node:
        """The name as a node, with the indices that the value has."""
        self.count += 1
        if self.count > MAX_NAMES:
            raise Unreadable(f"A working can define {MAX_NAMES} names.", position=value.position)
        vocabulary = self.vocabulary = self.vocabulary.copy()
        indexed = bool(label.places) and set(label.places) <= value.indices.keys()
        places = label.places if indexed else "".join(sorted(value.indices))
        if value.extent == FITTING or value.indices.keys() - set(places):
            return self.alias(label.whole, value)
        if places and not indices.lists(value, "".join(set(places))):
            return self.alias(label.whole, value)

        name = f"{label.stem if indexed else label.whole}#{self.count}"
        self.definitions[name] = array = definitions.whole(value, places) if places else value
        vocabulary.extents[name] = array.extent
        vocabulary.latex[name] = _latex(label.stem if indexed else label.whole)
        vocabulary.derived.add(name)
        node = symbol(name, vocabulary, value.position)
        for index in places:
            node = indices.at(node, index)
        if not places:
            self.spell(label.whole, name)
        elif indexed and vocabulary.spellings.get(label.stem) not in vocabulary.extents:
            self.spell(label.stem, name)
        elif indexed:  # N_k leaves N as it is
            for index in "ijklmn" if len(places) == 1 else "":
                self.alias(f"{label.stem}_{index}", indices.at(symbol(name, vocabulary), index))
            self.alias(label.whole, node)
        else:  # as with u = wᵀx_i
            self.alias(label.whole, node)
        return node

    def alias(self, written: str, value: Node) -> Node:
        name = f"{written}#{self.count}'"
        self.vocabulary.local[name], self.vocabulary.extents[name] = value, value.extent
        self.spell(written, name)
        return value

    def spell(self, written: str, name: str) -> None:
        spellings = self.vocabulary.spellings
        hidden = spellings.get(written)
        for word in name_of(written).spellings if definitions.can_be_name(written) else ():
            if spellings.get(word) in (None, hidden):
                spellings[word] = name
        spellings[written] = name

    def with_dummy(self, letter: str, dummy: str) -> "Glossary":
        """One in which this letter is any scalar, or any value of the variable's shape."""
        other = Glossary(self.task)
        other.vocabulary = vocabulary = self.vocabulary.copy()
        extent = SCALAR if dummy == DUMMY else vocabulary.extents[self.task.variable]
        vocabulary.extents[dummy], vocabulary.latex[dummy] = extent, _latex(letter)
        other.spell(letter, dummy)
        return other

    def usual_meaning(self, label: Label) -> Node | None:
        """What everybody means by H or "gradient", and what a program means by dz."""
        task, vocabulary, stem = self.task, self.vocabulary, label.stem
        if stem.lower() in ("answer", "ans", "result"):
            return task.find
        if not task.objective or vocabulary.spellings.get(stem) in task.vocabulary.extents:
            return None
        if stem.lower() in ("gradient", "grad"):
            by = [task.variable]
        elif stem.lower() in ("hessian", "hess") or stem == "H":
            by = [task.variable] * 2
        elif (found := _PROGRAMMED.fullmatch(stem)) and found[1] in vocabulary.spellings:
            by = [vocabulary.spellings[found[1]]]
        else:
            return None
        if not vocabulary.extents.keys() >= set(by) or by[0] in vocabulary.local:
            return None
        node = symbol(task.objective, vocabulary)
        for name in by:
            node = calculus.derivative(node, symbol(name, vocabulary), 0)
        return node


def _latex(written: str) -> str:
    return name_of(written).latex if definitions.can_be_name(written) else showing.written(written)
