"""The command line. Commands import what they need as they run, so that `--help` is instant."""

import click

from gradrill.cli.backup import backup, restore
from gradrill.cli.check import check
from gradrill.cli.demo import demo
from gradrill.cli.doctor import doctor
from gradrill.cli.grade import grade
from gradrill.cli.grade_class import grade_class
from gradrill.cli.gradescope import gradescope
from gradrill.cli.listing import list_problems
from gradrill.cli.new import new
from gradrill.cli.preview import preview
from gradrill.cli.regrade import regrade
from gradrill.cli.reset import reset_password
from gradrill.cli.serve import serve
from gradrill.cli.start import start
from gradrill.cli.submit import submit
from gradrill.cli.sync import pull, push
from gradrill.cli.token import token
from gradrill.cli.worker import worker


@click.group(
    commands=[
        serve,
        worker,
        backup,
        restore,
        token,
        reset_password,
        demo,
        list_problems,
        start,
        grade,
        grade_class,
        submit,
        gradescope,
        new,
        preview,
        check,
        push,
        pull,
        regrade,
        doctor,
    ]
)
@click.version_option(package_name="gradrill")
def main() -> None:
    """Autograded exam practice for machine learning."""
