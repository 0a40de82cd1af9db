"""What stops code from being marked at all, in words. None of it uses a try."""

from gradrill_graders.code.listing import Listing
from gradrill_graders.code.loading import Mishap
from gradrill_graders.code.messages import Failed
from gradrill_graders.code.task import Code
from gradrill_graders.sandbox.libraries import pip_name
from gradrill_graders.verdicts import Unreadable

_OF_IMPORTS = ("not-allowed", "not-installed", "not-preloaded", "not-importable")


class CannotRun(Exception):
    """This host lacks something that the problem allows. The message is for the student."""


def unmet_need(mishap: Mishap, listing: Listing, code: Code) -> Exception:
    """The answer needs a statement that failed."""
    statement, report = mishap.statement, mishap.report
    if statement.typo:
        line = statement.typo.line
        return Unreadable(f"{mishap.message}\n    {listing.text(line)}", line=line)
    if report and report.cause in _OF_IMPORTS:
        return obstacle(report, listing, code)
    line = report.lines[-1] if report and report.lines else statement.first
    needed = f"Your answer needs {listing.span(statement.first, statement.last)}, which failed."
    return Unreadable(f"{needed} {mishap.message}\n    {listing.text(line)}", line=line)


def obstacle(report: Failed, listing: Listing, code: Code) -> Exception:
    subject, line = report.subject[:100], report.lines[-1] if report.lines else None
    where = f" on {listing.place(line)}" if line else ""
    match report.cause:
        case "not-installed" if subject in code.libraries:
            return CannotRun(
                f"{subject} is not installed where the grader runs. "
                f"Add it to that Python environment with `pip install {pip_name(subject)}`."
            )
        case "not-preloaded":
            return CannotRun(
                f"The module {subject}, needed{where}, cannot be loaded on this host, which offers "
                "only a fixed list of modules. `gradrill doctor` says why."
            )
        case "not-importable":
            return CannotRun(
                f"The module {subject}, needed{where}, is allowed but could not be loaded here, "
                f"through no fault of yours: {report.message[:200]}"
            )
        case "undefined" | "signature" if subject in code.defines:
            return _wrong_definition(subject, listing, code, defined=report.cause == "signature")
    return Unreadable(
        f"The import of {subject}{where} is not available. This problem allows "
        f"{', '.join(code.libraries)} and Python's standard library.",
        line=line,
    )


def _wrong_definition(name: str, listing: Listing, code: Code, *, defined: bool) -> Exception:
    wanted = f"{name}({', '.join(code.defines[name])})"
    nearest = listing.definition(name)
    for statement in listing.statements:
        if statement.typo and not defined and (not nearest or f"{name}(" in statement.code):
            return unmet_need(Mishap(statement, None, listing.typo(statement.typo)), listing, code)
    if not nearest or (nearest[0] != name and nearest[0] in code.defines):
        problem = "cannot be called as" if defined else "does not define"
        return Unreadable(f"Your code {problem} {wanted}.")
    found, line = nearest
    place = listing.place(line)
    if defined:
        message = f"The function on {place} cannot be called as {wanted}. Check its parameters."
    elif found == name:
        message = f"{wanted} must be defined at the top level, but the one on {place} is not."
    else:
        message = f"Your code does not define {wanted}. The nearest is {found}, on {place}."
    return Unreadable(message, line=line)
