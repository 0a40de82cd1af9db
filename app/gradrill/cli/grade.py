from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from gradrill.cli.arguments import given_files, markers_for, repository, seed_option
from gradrill.cli.common import open_grader
from gradrill.cli.pipeline.classes import mark_one
from gradrill.cli.pipeline.manifest import MANIFEST
from gradrill.cli.pipeline.marking import Result
from gradrill.cli.reporting import reported
from gradrill_graders.sandbox import SandboxError


@click.command()
@click.argument("problem", default=MANIFEST)
@click.argument("files", nargs=-1, type=click.Path(readable=False, path_type=Path))
@seed_option
@click.option(
    "--from",
    "folder",
    type=click.Path(path_type=Path),
    help="Where a manifest's files are.  [default: beside it]",
)
@click.option(
    "--low-memory", is_flag=True, help="Unload the libraries after each file, which is slower."
)
@reported
def grade(
    problem: str, files: tuple[Path, ...], seed: int | None, folder: Path | None, low_memory: bool
) -> Iterator[Result]:
    """Grade FILES against PROBLEM, a slug or a problem file; or all that a manifest lists.

    Each file is Python, a notebook or an answers file. With no arguments, the manifest is
    gradrill.toml. The exit status is 0 for a pass, 1 for less, 2 for wrong usage and 3 for a fault
    of ours.
    """
    paths = given_files(problem, files)
    with open_grader() as grader:
        markers = markers_for(
            grader, problem, seed, is_variant=bool(paths) and seed is not None, pointing=True
        )
        with suppress(SandboxError):  # each result will say so
            grader.start()
        results: Iterator[Result]
        if paths:
            results = markers[0].mark_paths(paths)
        else:
            found = repository(folder or Path(problem).parent)
            results = mark_one(markers, found, guess=bool(folder))
        for result in results:
            yield result
            if low_memory:
                grader.close()  # its processes start again as they are needed
