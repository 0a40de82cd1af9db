"""Problems and answers, as they are named on the command line."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

import click

from gradrill.base.printable import printable
from gradrill.base.suggestions import no_such_problem
from gradrill.cli.pipeline.files import Files, in_folder, read_text
from gradrill.cli.pipeline.manifest import Entry, load
from gradrill.cli.pipeline.marking import Marker
from gradrill_graders.files.disk import source_of
from gradrill_graders.judging.grader import Grader
from gradrill_graders.verdicts import Unreadable
from gradrill_problems import built_in

seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), help="Repeat a run.  [default: random]"
)


def problem_file(problem: str, folder: Path = Path()) -> Path:
    """From a slug or a path."""
    known = built_in()
    file = known.get(problem, folder / problem)
    if not os.path.isfile(file):  # noqa: PTH113 (pathlib raises if the name is too long)
        raise click.BadParameter(no_such_problem(problem, known), param_hint="PROBLEM")
    return file


def problem_source(file: Path) -> str:
    """Pinned, if it has files."""
    try:
        return source_of(file, read_text(file))
    except Unreadable as error:
        raise click.BadParameter(f"{file}: {error.message}", param_hint="PROBLEM") from None


def is_manifest(name: str) -> bool:
    return name.lower().endswith(".toml")


def given_files(problem: str, files: Sequence[Path]) -> Sequence[Path]:
    """None for a manifest, and at least one for a problem."""
    if is_manifest(problem):
        if files or not os.path.isfile(problem):  # noqa: PTH113
            cause = "lists its own files" if files else "is not here. Give PROBLEM and FILE"
            raise click.UsageError(f"{problem} {cause}.")
    elif not files:
        raise click.UsageError("Give the FILE to grade, after the problem.")
    for file in files:
        if not os.path.exists(file):  # noqa: PTH110
            raise click.BadParameter(f"{printable(str(file))} does not exist.", param_hint="FILE")
        if file.is_dir():
            raise click.UsageError(f"{printable(str(file))} is a folder. Try grade-class.")
    return files


def repository(folder: Path) -> Files:
    if not folder.is_dir():
        raise click.UsageError(f"{folder} is not a folder.")
    try:
        return in_folder(folder)
    except Unreadable as error:
        raise click.UsageError(f"{folder}: {error.message}") from None


def entries_in(manifest: Path) -> list[Entry]:
    try:
        return load(manifest)
    except Unreadable as error:
        raise click.UsageError(f"{manifest}: {error.message}") from None


def problems_set(name: str) -> list[tuple[Entry, str]]:
    """Each entry of a manifest, or the one problem that is named, with its source."""
    if is_manifest(name):
        entries, folder = entries_in(Path(name)), Path(name).parent
    else:
        entries, folder = [Entry.named(name)], Path()
    return [(entry, problem_source(problem_file(entry.name, folder))) for entry in entries]


def markers_for(
    grader: Grader, name: str, seed: int | None, *, is_variant: bool = False, pointing: bool = False
) -> list[Marker]:
    """If the seed `is_variant`, it picks the question for work that does not say which it had."""
    chosen = secrets.randbits(48) if seed is None else seed  # small enough for any JSON reader
    return [
        Marker(grader, entry, source, chosen, seed_is_variant=is_variant, pointing=pointing)
        for entry, source in problems_set(name)
    ]
