"""Runs a student's code on an input of their own. The reference is never given that input."""

from copy import copy

from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.display import MAX_SHOWN_NUMBERS, show_call
from gradrill_graders.code.execution import Execution, HarnessFailed, RunStudent
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.loading import Loading
from gradrill_graders.code.modules import homes_of, needs_across
from gradrill_graders.code.obstacles import CannotRun
from gradrill_graders.code.task import Code
from gradrill_graders.reports import OwnRun
from gradrill_graders.verdicts import Unreadable

# It ends the harness, and so is run in the student's process. As in a notebook, the value of the
# last line is printed. The input has names of its own, so it cannot change those of the code.
_RUNNER = """
def _run_input(text):
    import ast, pprint, sys, numpy as np

    names = {"np": np, "nan": np.nan, "inf": np.inf}
    names |= vars(sys.modules["submission"]) | globals()
    tree = ast.parse(text, "your input")
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<string>", "exec"), names)
    if last:
        value = eval(compile(ast.Expression(last.value), "<string>", "eval"), names)
        if value is not None or isinstance(last.value, ast.Call) and not _is_print(last.value):
            print(pprint.pformat(value, sort_dicts=False))

def _is_print(call):
    return getattr(call.func, "id", "") == "print"
"""


def _run_input(text: str) -> None:
    """Stands in for a reference, so there is nothing to expect."""


def run_input(code: Code, answer: str, text: str, run: RunStudent) -> OwnRun:
    """`text` is Python that calls the answer. If it is blank, an example is run."""
    text = text if text.strip() else _example(code)
    harnessed, call = copy(code), Call(_run_input, text)
    harnessed.harness, harnessed.loops = code.harness + _RUNNER, True
    try:
        listing = Listing(answer)
        loading = _loading(code, listing, Listing(text))
        execution = Execution(listing, harnessed, run, code.seconds, loading)
        outcome = execution.outcomes([[call]]).get(call)
    except Unreadable as error:
        return OwnRun(text, error=error.message, line=error.line)
    except HarnessFailed as stopped:
        return OwnRun(text, error=stopped.failure.message, line=stopped.failure.line)
    except CannotRun as error:
        return OwnRun(text, error=str(error))
    if not outcome:
        return OwnRun(text, error="Your code ran out of time while it was loading.")
    if isinstance(failure := outcome.result, Failure):
        message = f"{failure.message}\n{failure.traceback}".strip()
        return OwnRun(text, outcome.printed, message, failure.line)
    return OwnRun(text, outcome.printed)


def _example(code: Code) -> str:
    return next((show_call(c) for c in code.examples if c.size[0] <= MAX_SHOWN_NUMBERS), "")


def _loading(code: Code, listing: Listing, given: Listing) -> Loading:
    """What the answer needs, and whatever else of the file the input uses."""
    asked, own = set(code.defines), set[str]()
    for statement in given.statements:
        asked |= (statement.names.now.reads | statement.names.later.reads) - own
        own |= statement.names.replaces
    homes = homes_of(asked, listing.statements, code.homes)
    loading = Loading.of_needed(needs_across(homes, listing.statements), code.seconds)
    loading.packages |= {name for found in given.statements for name in found.names.packages}
    return loading
