"""The command line. Commands import what they need as they run, so that `--help` is instant."""

import click

from gradrill.cli.check import check
from gradrill.cli.doctor import doctor
from gradrill.cli.grade import grade
from gradrill.cli.listing import list_problems
from gradrill.cli.serve import serve
from gradrill.cli.token import token


@click.group(commands=[serve, token, list_problems, grade, check, doctor])
@click.version_option(package_name="gradrill")
def main() -> None:
    """Autograded exam practice for machine learning."""
