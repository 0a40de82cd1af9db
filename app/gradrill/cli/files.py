"""Problems and answers, as they are named on the command line."""

import os
from pathlib import Path

import click

from gradrill.suggestions import no_such_problem
from gradrill_graders.verdicts import Unreadable
from gradrill_problems import built_in

MAX_FILE_MIB = 10  # a notebook's pictures take far more room than its code


def problem_file(problem: str) -> Path:
    """From a slug or a path."""
    known = built_in()
    file = known.get(problem, Path(problem))
    if not os.path.isfile(file):  # noqa: PTH113 (pathlib raises if the name is too long)
        raise click.BadParameter(no_such_problem(problem, known), param_hint="PROBLEM")
    return file


def problem_source(file: Path) -> str:
    try:
        return read_text(file)
    except Unreadable as error:
        raise click.BadParameter(f"{file}: {error.message}", param_hint="PROBLEM") from None


def read_text(file: Path) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_MIB * 2**20 + 1)
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror}.") from None
    if len(content) > MAX_FILE_MIB * 2**20:
        raise Unreadable(f"The file is over the limit of {MAX_FILE_MIB} MiB.")
    # A byte-order mark comes first, and then these in turn. Nothing is guessed from the content.
    return (
        UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    )
