"""What a judge makes sure of before it runs a problem that has files."""

import sys

from gradrill_graders.files import pictures
from gradrill_graders.files.naming import Listed, listed
from gradrill_graders.files.pinning import File, files_of, require_room
from gradrill_graders.flaws import Flaw
from gradrill_graders.jobs import ProblemError
from gradrill_graders.sandbox.folder import module_of
from gradrill_graders.sandbox.libraries import LIBRARIES

_TAKEN = {*sys.stdlib_module_names, *LIBRARIES, "gradrill_graders", "problem", "submission"}


def verified(source: str) -> tuple[File, ...]:
    """Its files, if they are all that it lists."""
    files, entries = files_of(source), listed(source)
    by_name, roles = {file.name: file for file in files}, {e.name: e.role for e in entries}
    for entry in entries:
        if roles[entry.name] != entry.role:
            message = f"{entry.name} can be in only one of `given`, `kept` and `pictures`."
            raise Flaw("runs", message, entry.line)
        if cause := _fault(entry, by_name.get(entry.name)):
            raise Flaw("runs", cause, entry.line)
    try:
        require_room(files)
    except ProblemError as error:
        raise Flaw("runs", error.message, None, "Problem(") from None
    return files


def missing(name: str) -> str:
    return f"The file {name} is missing. Put it beside the problem file, or add it in the editor."


def _fault(entry: Listed, file: File | None) -> str | None:
    if not file:
        return missing(entry.name)
    if entry.role == "picture" and not file.content.picture:
        return f"{entry.name} cannot be shown. {pictures.RULE}"
    if (package := module_of(entry.name).partition(".")[0]) in _TAKEN:
        return f"{entry.name} would hide the module {package}. Give it another name."
    return None
