import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradrill.cli.common import Fault, open_grader
from gradrill.suggestions import no_such_problem
from gradrill_graders.verdicts import Unreadable
from gradrill_problems import built_in

if TYPE_CHECKING:
    from gradrill_graders.grader import Grader
    from gradrill_graders.reports import Grade, Variant

MAX_FILE_MIB = 10  # a notebook's pictures take far more room than its code


@click.command()
@click.argument("problem")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, readable=False))
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="Repeat a run.  [default: random]")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def grade(problem: str, files: tuple[str, ...], seed: int | None, format: str) -> None:
    """Grade Python files or notebooks against PROBLEM, a slug or a problem file.

    The exit status is 0 if all are correct, 1 if some are not, 2 for wrong usage and 3 for a
    fault of ours.
    """
    from gradrill.cli.reports import Result, as_json, as_text
    from gradrill_graders.grader import ProblemError

    slug, source = _find(problem)
    seed = secrets.randbits(48) if seed is None else seed  # small enough for any JSON reader
    verdicts = set()
    with open_grader() as grader:
        grader.start()
        try:
            variant = grader.draw(source, seed)
        except ProblemError as error:
            raise Fault(f"{problem} does not load: {error}") from None
        for file in files:
            result = Result(file, slug, seed, _grade(grader, source, variant, Path(file), seed))
            click.echo(as_json(result) if format == "json" else as_text(result))
            verdicts.add(result.grade.verdict)
    raise SystemExit(3 if "fault" in verdicts else int(verdicts != {"correct"}))


def _find(problem: str) -> tuple[str, str]:
    known = built_in()
    file = known.get(problem, Path(problem))
    if not os.path.isfile(file):  # noqa: PTH113 (pathlib raises if the name is too long)
        raise click.BadParameter(no_such_problem(problem, known), param_hint="PROBLEM")
    try:
        return file.stem, _read(file)
    except Unreadable as error:
        raise click.BadParameter(error.message, param_hint="PROBLEM") from None


def _grade(grader: "Grader", source: str, variant: "Variant", file: Path, seed: int) -> "Grade":
    from gradrill_graders.reports import Grade

    if not (part := next((part for part in variant.parts if part.kind == "code"), None)):
        raise click.BadParameter("That problem has no part that takes code.", param_hint="PROBLEM")
    try:
        return grader.grade(source, variant, {part.id: _read(file)}, seed)
    except Unreadable as error:
        return Grade("unreadable", message=error.message)


def _read(file: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_MIB * 2**20 + 1)
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror}.") from None
    if len(content) > MAX_FILE_MIB * 2**20:
        raise Unreadable(f"The file is over the limit of {MAX_FILE_MIB} MiB.")
    # With no limit on "mess", since code full of symbols looks like noise beside prose.
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if text is None:
        raise Unreadable("This is not a text file in UTF-8, UTF-16 or Windows-1252.")
    return str(text)
