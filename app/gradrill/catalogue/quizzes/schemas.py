"""The report of an import, which the command, the API and the page all give."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Imported:
    """`number` is its place among the file's questions. It is not `new` if it was there already."""

    number: int
    slug: str
    title: str
    new: bool
    notes: Sequence[str]


@dataclass(frozen=True)
class Omission:
    """A question that was left out. `line` is where it starts, in a GIFT file."""

    number: int
    name: str
    reason: str
    line: int | None = None

    @property
    def label(self) -> str:
        line = f", on line {self.line}" if self.line else ""
        return f"Question {self.number}{line}{f' ({self.name})' * bool(self.name)}"


@dataclass(frozen=True)
class ImportReport:
    problems: Sequence[Imported]
    left_out: Sequence[Omission]
    notes: Sequence[str]

    @property
    def summary(self) -> str:
        new, total = sum(p.new for p in self.problems), len(self.problems) + len(self.left_out)
        counts = {"there already": len(self.problems) - new, "left out": len(self.left_out)}
        rest = (f" {n:,} {'was' if n == 1 else 'were'} {what}." for what, n in counts.items() if n)
        return f"Imported {new:,} of {total:,} question{'s' * (total != 1)}.{''.join(rest)}"
