from pathlib import Path

import click

from gradrill.cli.common import data_option


@click.command("reset-password")
@click.argument("email")
@data_option
def reset_password(email: str, data: Path | None) -> None:
    """Print a link with which the owner of EMAIL's account can choose a new password."""
