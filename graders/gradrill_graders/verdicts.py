"""What every kind of marking has in common."""

from dataclasses import dataclass
from typing import Literal

# "unreadable" is about the answer's form and "fault" is ours: neither gives a mark or uses a try.
# "awaiting" is an answer that has been taken, of which some or all is for a person to mark.
Verdict = Literal["correct", "partial", "incorrect", "awaiting", "unreadable", "fault"]
PartVerdict = Literal[Verdict, "unanswered"]
MARKED: tuple[Verdict, ...] = ("correct", "partial", "incorrect")
TAKEN: tuple[Verdict, ...] = (*MARKED, "awaiting")


@dataclass(frozen=True)
class Diagnosis:
    """A named mistake that an answer was found to make. The message is Markdown."""

    id: str
    message: str


class Unreadable(Exception):
    """The answer cannot be marked as it stands. The message is plain text, for the student."""

    def __init__(self, message: str, *, position: int | None = None, line: int | None = None):
        super().__init__(message)
        self.message = message
        self.position = position  # from 0, in a typed answer
        self.line = line  # from 1, in code


def verdict_of(score: float) -> Verdict:
    return "correct" if score == 1 else "partial" if score > 0 else "incorrect"


def percent(score: float) -> str:
    """Rounding never turns a partial mark into a full one, or into none."""
    return f"{min(max(score, 0.01), 0.99) if 0 < score < 1 else score:.0%}"
