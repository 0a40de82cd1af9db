from pathlib import Path

import click

from gradrill.cli.arguments import problems_set
from gradrill.cli.pipeline.autograder import build
from gradrill.cli.pipeline.manifest import MANIFEST


@click.command()
@click.argument("problem", default=MANIFEST)
@click.option("--out", type=click.Path(path_type=Path), default="autograder.zip", show_default=True)
def gradescope(problem: str, out: Path) -> None:
    """Build a Gradescope autograder for PROBLEM: a slug, a problem file or a manifest."""
    problems = problems_set(problem)
    try:
        build(out, problems)
    except OSError as error:
        raise click.BadParameter(f"{out}: {error.strerror}.", param_hint="--out") from None
    marks = sum(entry.marks for entry, _ in problems)
    click.echo(f"Wrote {out}. On Gradescope, set the autograder's points to {marks:g}.")
