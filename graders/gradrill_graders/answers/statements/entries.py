"""Puts labelled entries in the places that their labels give them."""

import re
from collections.abc import Sequence
from itertools import pairwise, product

from gradrill_graders.answers.maths import algebra
from gradrill_graders.answers.maths.text import Text
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.verdicts import Unreadable

Entries = Sequence[tuple[Text, Node]]  # each with its label


def as_matrix(entries: Entries) -> Node | None:
    """From labels that differ only in a count, as p_1 and p_2 or P(A) and P(B) do, or in a row
    and a column. None if the labels are of different things."""
    labels = [label.chars for label, _ in entries]
    places = _places(labels)
    if not places:
        return None
    position = entries[0][0].positions[0]
    at = {place: node for place, (_, node) in zip(places, entries, strict=True)}
    axes = [sorted(set(axis)) for axis in zip(*places, strict=True)]
    whole = all(b - a == 1 for axis in axes for a, b in pairwise(axis))
    if len(at) == len(entries) and whole:
        if len(axes) == 2 and at.keys() == set(product(*axes)):
            return algebra.grid([[at[i, j] for j in axes[1]] for i in axes[0]], position)
        if len(axes) == 1 or places == sorted(places):  # such as Q_12, Q_13, Q_23
            nodes = [at[place] for place in sorted(at)]
            if all(node.extent.is_scalar for node in nodes):
                return algebra.grid([nodes], position)
            return _stacked(nodes, labels[0], position)
    raise Unreadable("Give every entry once, in order.", position=position)


def _stacked(vectors: Sequence[Node], label: str, position: int) -> Node:
    """They are rows, unless their labels say otherwise."""
    if re.search(r"(?i)feature", label):
        cause = "These could be rows or columns. Type the matrix row by row, with no labels."
        raise Unreadable(cause, position=position)
    rows = algebra.grid(
        [[algebra.transpose(n) if n.extent.is_column else n] for n in vectors], position
    )
    return algebra.transpose(rows) if re.search(r"(?i)\bcol|[\[(]:,", label) else rows


def _places(labels: Sequence[str]) -> list[tuple[int, ...]]:
    """The characters in which the labels differ, as numbers."""
    plain = [re.sub(r"[\W_]", "", label) for label in labels]
    split = [re.findall(r"\d+|.", label) for label in plain]
    if len(set(map(len, plain))) == 1:  # Q_12 has two indices, though a_10 after a_9 has one
        split = [list(label) for label in plain]
    if len(set(map(len, split))) > 1:
        return []
    varying = [marks for marks in zip(*split, strict=True) if len(set(marks)) > 1]
    if 0 < len(varying) <= 2 and all("".join(marks).isdecimal() for marks in varying):
        return [tuple(map(int, place)) for place in zip(*varying, strict=True)]
    if len(varying) == 1 and "".join(varying[0]).isalpha():
        return [(ord(letter),) for letter in varying[0]]
    if len(varying) == 2 and "".join(varying[0]).isalpha() and "".join(varying[1]).isdecimal():
        # N_1, s_1; N_2, s_2 is read only where its layout and its labels agree.
        letters = sorted(set(varying[0]), key=lambda letter: (letter.lower(), letter))
        places = [(int(row), letters.index(letter)) for letter, row in zip(*varying, strict=True)]
        if places == sorted(places) and len(places) == len(letters) * len(set(varying[1])):
            return [*places]
    return []
