"""What the judge asks of the student's process, and what that reports: values, never verdicts."""

from typing import Literal

from msgspec import Struct

from gradrill_graders.code.values import Value

FILENAME = "<submission>"
PLOTTING = frozenset({"matplotlib", "mpl_toolkits", "pylab", "seaborn"})
# These can be imported, and do nothing. "google" is for Colab's `drive.mount` and the like.
INERT = PLOTTING | {"google"}


class Load(Struct, tag=True):
    code: str
    parameter_counts: dict[str, int]
    libraries: list[str]
    harness: str
    forbidden: list[str]


class Invoke(Struct, tag=True):
    function: str
    arguments: list[Value]


class Returned(Struct, tag=True):
    value: Value


class Failed(Struct, tag=True):
    """`subject` names the exception, or for the last five causes, the module or function."""

    cause: Literal[
        "exception",
        "exit",
        "memory",
        "time",
        "not-allowed",
        "not-installed",
        "not-preloaded",
        "undefined",
        "signature",
    ]
    subject: str = ""
    message: str = ""
    lines: list[int] = []


Report = Returned | Failed
