import platform

import click

from gradrill.cli.common import open_grader
from gradrill_graders.sandbox.libraries import LIBRARIES, is_installed, pip_name


@click.command()
def doctor() -> None:
    """Say whether this host is fit to grade, and if not, why."""
    system = f"{platform.system()} {platform.release()} on {platform.machine()}"
    click.echo(f"{system}, Python {platform.python_version()}")
    with open_grader() as grader:
        grader.start()

        from gradrill_graders.sandbox import landlock, selftest  # which load only on Linux

        for guard in selftest.GUARDS:
            click.echo(f"ok    Confined code cannot {guard}")
        if abi := landlock.abi():
            click.echo(f"ok    Landlock ABI {abi} limits reading to the allowed libraries")
        else:
            click.echo("note  No Landlock: no file can be opened, so only preloaded modules import")
        for library in LIBRARIES:
            if not is_installed(library):
                remedy = f"To grade with it: pip install {pip_name(library)}"
                click.echo(f"note  {library} is missing. {remedy}")
                continue
            grader.start([] if library == "numpy" else [library])
            click.echo(f"ok    {library} loads, and passes the same self-test")
    click.echo("This host is fit to grade.")
