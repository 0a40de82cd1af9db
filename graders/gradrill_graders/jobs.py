"""What the supervisor and a judge say to each other.

The supervisor sends a job. The judge may ask for any number of runs of the student's code, each
answered with a list of replies, and ends with `Done` or `Broken`.
"""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from gradrill_graders.reports import Grade, Variant

MAX_SUBMISSION_SECONDS = 60.0
MAX_VARIANT_BYTES = 500_000
Seconds = Annotated[float, Meta(gt=0, le=MAX_SUBMISSION_SECONDS)]


class ProblemError(Exception):
    """A problem file is at fault. The message may quote it, so it is not for students."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(f"line {line}: {message}" if line else message)
        self.message, self.line = message, line


class Describe(Struct, tag=True):
    source: str


class Draw(Struct, tag=True):
    source: str
    seed: int


class MarkAnswers(Struct, tag=True):
    """With no seed, only the examples in the statement are run."""

    source: str
    variant: Variant
    answers: dict[str, str]
    seed: int | None
    final: bool = False  # there is no second chance, so what cannot be read scores zero


class Explain(Struct, tag=True):
    """Why the code in these answers got this grade, from the hidden cases of the same seed."""

    source: str
    variant: Variant
    answers: dict[str, str]
    seed: int
    grade: Grade
    pointing: bool = True  # search for the faulty lines too
    background: bool = True  # give way to all marking


class RunInput(Struct, tag=True):
    """Run the `code` for one part, and then an `input` that calls it."""

    source: str
    variant: Variant
    part: str
    code: str
    input: str


class Read(Struct, tag=True):
    source: str
    variant: Variant
    answers: dict[str, str]


class Restate(Struct, tag=True):
    """The variant of `source` that has the same parameters and options as this one."""

    source: str
    variant: Variant


class Inspect(Struct, tag=True):
    """One step of the publishing check. `number` picks the wrong solution, or the mutant."""

    source: str
    step: Literal["variant", "mistake", "mutant"]
    seed: int
    number: int = 0


Job = Describe | Draw | MarkAnswers | Explain | RunInput | Read | Restate | Inspect


class Prepare(Struct, tag=True):
    """Draw this seed's cases ahead of need. The result says whether there were any to draw."""

    source: str
    seed: int


class Run(Struct, tag=True):
    """Send these messages to a fresh student process, and take replies until one is missing."""

    libraries: list[str]
    messages: list[tuple[bytes, Seconds]]  # each with its time limit
    seconds_in_all: Seconds
    timed: bool = False  # each waits for the last one's reply, and has its `processor` time taken


class Reply(Struct):
    """The supervisor never reads `body`, which comes from the student's process."""

    body: bytes
    printed: str
    seconds: float
    ending: Literal["time", "exit", "garbled"] | None = None
    exit_code: int = 0
    processor: float = 0  # seconds, in a timed run


class Done(Struct, tag=True):
    result: Raw


class Broken(Struct, tag=True):
    """The problem's own code failed."""

    message: str
    line: int | None
