"""Two neighbouring sides of a claim, and what was found of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from gradrill_graders.answers.maths import algebra
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement
from gradrill_graders.answers.working.chains import Case
from gradrill_graders.answers.working.reading import Claim
from gradrill_graders.answers.working.sides import Side

# An aside is not checked, and nothing rests on it. What is undecided should have been checked.
Finding = Literal["true", "false", "follows", "aside", "undecided"]
Holds = Literal["always", "at the solution", "loosely"]

ASSUMED = "This is taken as an assumption, and is not checked."
CITED = "This is in terms that the question does not define, so it is not checked."
SCHEMATIC = "The layout of these derivatives is not checked."


@dataclass(frozen=True, eq=False)
class Link:
    claim: Claim
    before: Side
    after: Side
    finding: Finding = "true"
    message: str = ""
    holds: Holds = "always"
    case: Case | None = None  # for which alone it holds

    @property
    def line(self) -> int:
        return self.after.line

    @property
    def relation(self) -> str:
        return self.after.piece.relation

    @property
    def nodes(self) -> tuple[Node, Node]:
        return self.before.node, self.after.node

    @property
    def residue(self) -> Node | None:
        """One side less the other, if their shapes fit."""
        pair = next(agreement.aligned(*self.nodes), None)
        return pair and algebra.add([pair[0], algebra.negate(pair[1], 0)])

    def readings(self) -> Iterator[tuple[Node, Node]]:
        for two in self.after.readings():
            yield from ((one, two) for one in self.before.readings())

    def aside(self, message: str = ASSUMED) -> "Link":
        return replace(self, finding="aside", message=message)

    def loose(self, message: str = "") -> "Link":
        return replace(self, holds="loosely", message=message)
