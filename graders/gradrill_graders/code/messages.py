"""What the judge asks of the student's process, and what that reports: values, never verdicts."""

from typing import Literal

from msgspec import Raw, Struct

from gradrill_graders.code.values import Value

FILENAME = "<submission>"
PLOTTING = frozenset({"matplotlib", "mpl_toolkits", "plotly", "pylab", "seaborn"})
# These can be imported, and do nothing. "google" is for Colab's `drive.mount` and the like.
INERT = PLOTTING | {"IPython", "fastprogress", "google", "ipywidgets", "numba", "rich", "tqdm"}

Sort = Literal["whole", "real", "wholes", "array", "function", "other"]


class Restrict(Struct, tag=True):
    libraries: list[str]
    forbidden: list[str]
    loops: bool = True  # whether they are allowed
    modules: list[str] = []  # the answer's own files, if it has several


class Execute(Struct, tag=True):
    """Run one top-level statement, which starts on this line."""

    code: str
    line: int
    spoils: list[str]  # names to unset if it fails, lest a half-made value be used
    spares: list[str]  # names of functions, which it may replace only with other functions
    module: str = ""  # its file, if the answer has several


class Bind(Struct, tag=True):
    """The statements are done. Find the functions to call."""

    parameter_counts: dict[str, int]
    harness: str
    homes: dict[str, str] = {}  # the module that each is in, if the answer has several


class Step(Struct):
    """Call this method with the next `count` arguments, or with no count, read this attribute."""

    name: str
    count: int | None


class Invoke(Struct, tag=True):
    """With `draws`, the call is made that many times, and its results are stacked."""

    function: str
    arguments: list[Value]
    steps: list[Step] = []
    draws: int = 0


class SetUp(Struct, tag=True):
    """A program, as statements with their first lines, and the calls that trials will make."""

    statements: list[tuple[str, int]]
    defines: list[str]
    harness: str
    calls: list[Invoke]


class Trial(Struct, tag=True):
    """Run the program afresh with some of its statements edited. Both are known by their places."""

    edited: dict[int, str]
    calls: list[int]
    seconds: float
    traced: bool = False


class Tried(Struct):
    """Each result is a `Value`, and is null for a call that raised. Those never reached are absent.

    If it was traced, it has the lines that ran, and what sort of thing each variable held.
    """

    results: list[Raw]
    seconds: float = 0
    too_slow: bool = False
    lines: set[int] = set()
    sorts: dict[str, Sort] = {}


class Returned(Struct, tag=True):
    value: Value


class Failed(Struct, tag=True):
    """`subject` names the exception, or for the last six causes, the module or function."""

    cause: Literal[
        "exception",
        "exit",
        "memory",
        "time",
        "loop",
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


Request = Restrict | Execute | Bind | Invoke | SetUp | Trial
Report = Returned | Failed
