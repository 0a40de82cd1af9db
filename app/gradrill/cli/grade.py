import secrets
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradrill.cli.common import Fault, open_grader
from gradrill.cli.files import problem_file, problem_source, read_text
from gradrill_graders.verdicts import Unreadable

if TYPE_CHECKING:
    from gradrill_graders.grader import Grader
    from gradrill_graders.reports import Grade, Variant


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

    path = problem_file(problem)
    slug, source = path.stem, problem_source(path)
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


def _grade(grader: "Grader", source: str, variant: "Variant", file: Path, seed: int) -> "Grade":
    from gradrill_graders.reports import Grade

    if not (part := next((part for part in variant.parts if part.kind == "code"), None)):
        raise click.BadParameter("That problem has no part that takes code.", param_hint="PROBLEM")
    try:
        return grader.grade(source, variant, {part.id: read_text(file)}, seed)
    except Unreadable as error:
        return Grade("unreadable", message=error.message)
