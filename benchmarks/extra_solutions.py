"""Model-labelled solutions to the built-in coding problems, which test the grader.

Each problem's are in tests/problems/extra_solutions/SLUG.toml. `right` has whole programs, by their
style. `wrong` has edits of the model solution, by their mistake. The problem does not list these,
since they are explained without.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

from gradrill_problems import built_in

FOLDER = Path(__file__).parents[1] / "tests/problems/extra_solutions"


class Extra(NamedTuple):
    right: dict[str, str]
    wrong: dict[str, list[dict[str, str]]]


def extra_solutions(slug: str) -> Extra:
    file = FOLDER / f"{slug}.toml"
    tables = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
    return Extra(tables.get("right", {}), tables.get("wrong", {}))


def declaring_extras(slug: str, *, wrong: bool) -> str:
    """The problem's source, declaring the right ones, and if asked the wrong, for the check."""
    extra = extra_solutions(slug)
    lines = [f"code.alternative({style!r}, {text!r})" for style, text in extra.right.items()]
    for id, edits in extra.wrong.items() if wrong else ():
        lines.append(f"code.mistake('unlisted-{id}', 'This is not listed.', *{edits!r})")
    return "\n".join([built_in()[slug].read_text("utf-8"), *lines, ""])
