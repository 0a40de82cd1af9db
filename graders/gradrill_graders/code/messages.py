"""What the judge asks of the student's process, and what that reports: values, never verdicts."""

from typing import Literal

from msgspec import Struct

from gradrill_graders.code.values import Value

FILENAME = "<submission>"
PLOTTING = frozenset({"matplotlib", "mpl_toolkits", "plotly", "pylab", "seaborn"})
# These can be imported, and do nothing. "google" is for Colab's `drive.mount` and the like.
INERT = PLOTTING | {"IPython", "fastprogress", "google", "ipywidgets", "numba", "rich", "tqdm"}


class Restrict(Struct, tag=True):
    libraries: list[str]
    forbidden: list[str]


class Execute(Struct, tag=True):
    """Run one top-level statement, which starts on this line."""

    code: str
    line: int
    spoils: list[str]  # names to unset if it fails, lest a half-made value be used
    spares: list[str]  # names of functions, which it may replace only with other functions


class Bind(Struct, tag=True):
    """The statements are done. Find the functions to call."""

    parameter_counts: dict[str, int]
    harness: str


class Invoke(Struct, tag=True):
    function: str
    arguments: list[Value]


class Returned(Struct, tag=True):
    value: Value


class Failed(Struct, tag=True):
    """`subject` names the exception, or for the last six causes, the module or function."""

    cause: Literal[
        "exception",
        "exit",
        "memory",
        "time",
        "not-allowed",
        "not-installed",
        "not-preloaded",
        "not-importable",
        "undefined",
        "signature",
    ]
    subject: str = ""
    message: str = ""
    lines: list[int] = []
    missing: str = ""  # the name that a NameError is about


Request = Restrict | Execute | Bind | Invoke
Report = Returned | Failed
