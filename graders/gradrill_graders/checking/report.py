"""What the publishing check found."""

from dataclasses import dataclass
from typing import Literal

from gradrill_graders.flaws import Rule

MUTANT_SEEDS = 5


@dataclass(frozen=True)
class Finding:
    """An error stops a problem from being published. The message is plain text."""

    severity: Literal["error", "warning"]
    rule: Rule
    message: str
    seed: int | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        known = [f"{k} {n}" for k, n in (("line", self.line), ("seed", self.seed)) if n is not None]
        return f"{', '.join(known).capitalize()}: " if known else ""


@dataclass(frozen=True)
class Inspection:
    """The result of one step. That for a variant also says what other steps there are to do."""

    findings: tuple[Finding, ...]
    question: str = ""  # a digest of what the student sees
    keys: str = ""  # a digest of what they must type or pick
    cases: str = ""  # a digest of the hidden cases, if it has any
    written: bool = False  # it has a working or prose
    drawn: bool = True  # its problem has a `draw`
    fixed: bool = False  # no other seed could show or try anything new
    seed: int = 0
    wrong_solutions: int = 0
    mutants: int = 0
    draw_line: int | None = None
    forms: tuple[str, ...] = ()  # the parameters that are words or flags, as `name=value`
    redrawn: tuple[str, ...] = ()  # the same, of each draw that was thrown away
    repeats: tuple[tuple[int, int], ...] = ()  # each seed that repeats an earlier one, with that


@dataclass(frozen=True)
class Report:
    """The check stops at the first seed with an error, so the counts are of what was tried."""

    passed: bool
    seeds: int
    variants: int
    wrong_solutions: int
    mutants: int
    findings: tuple[Finding, ...]

    @property
    def tried(self) -> str:
        counts = {
            "seed": self.seeds,
            "different question": self.variants if self.passed else 0,
            "wrong solution": self.wrong_solutions,
            "mutant": self.mutants,
        }
        return ", ".join(f"{n} {what}{'s' * (n != 1)}" for what, n in counts.items() if n)
