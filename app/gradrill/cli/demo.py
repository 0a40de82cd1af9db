import secrets
import shlex
from pathlib import Path

import click

from gradrill.accounts.passwords import hashed
from gradrill.catalogue.versions import synchronise
from gradrill.cli.check import progress_bar
from gradrill.cli.common import load_settings, open_database, open_grader
from gradrill.server.demo.course import INSTRUCTOR, STUDENT, Term
from gradrill_problems import built_in


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", default=80, show_default=True, type=click.IntRange(1, 999))
def demo(folder: Path, students: int) -> None:
    """Fill a new data folder with a synthetic course, whose answers are really graded."""
    if folder.exists() and any(folder.iterdir()):
        raise click.BadParameter("It is not empty. Name a new folder.", param_hint="DIR")
    # Never a server's own database, whatever the environment says.
    settings = load_settings(folder).model_copy(update={"database_url": None})
    password = secrets.token_hex(6)
    with open_grader() as grader, open_database(settings) as database:
        synchronise(database, grader, built_in())
        with progress_bar("Grading made-up answers") as progress:
            Term(database, grader).play(students, hashed(password), progress)
    click.echo(f"Serve it with: gradrill serve --data {shlex.quote(str(folder))}")
    click.echo(f"Log in as {INSTRUCTOR} or {STUDENT.format(1)}, with the password {password}")
