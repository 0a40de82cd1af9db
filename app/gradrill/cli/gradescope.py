from pathlib import Path

import click

from gradrill.cli.arguments import problems_set
from gradrill.cli.common import Fault, open_grader
from gradrill.cli.pipeline.autograder import build
from gradrill.cli.pipeline.manifest import MANIFEST, Entry
from gradrill_graders.files.naming import may_list_files
from gradrill_graders.jobs import ProblemError


@click.command()
@click.argument("problem", default=MANIFEST)
@click.option("--out", type=click.Path(path_type=Path), default="autograder.zip", show_default=True)
def gradescope(problem: str, out: Path) -> None:
    """Build a Gradescope autograder for PROBLEM: a slug, a problem file or a manifest."""
    problems = problems_set(problem)
    written = sum(_written_marks(entry, source) for entry, source in problems)
    try:
        build(out, problems)
    except OSError as error:
        raise click.BadParameter(f"{out}: {error.strerror}.", param_hint="--out") from None
    marks = round(sum(entry.marks for entry, _ in problems) - written, 6)
    click.echo(f"Wrote {out}. On Gradescope, set the autograder's points to {marks:g}.")
    if written:
        click.echo(f"Written answers are worth {written:g} more. Add them as manual grading.")


def _written_marks(entry: Entry, source: str) -> float:
    # With files, running it also shows that none is missing from the zip.
    if "Prose" not in source and not may_list_files(source):
        return 0
    with open_grader() as grader:
        try:
            parts = grader.draw(source, entry.variant or 0).parts
        except ProblemError as error:
            raise Fault(f"{entry.name} does not load: {error}") from None
    written = sum(part.marks for part in parts if part.kind == "prose")
    return entry.marks * written / sum(part.marks for part in parts)
