from pathlib import Path
from typing import Literal

import click

from gradrill.cli.common import data_option, load_settings, open_database


@click.command()
@click.argument("email")
@click.option("--role", type=click.Choice(["student", "instructor"]), help="[default: student]")
@click.option("--promote", is_flag=True, help="Allow --role to change an existing account's role.")
@data_option
def token(
    email: str, role: Literal["student", "instructor"] | None, promote: bool, data: Path | None
) -> None:
    """Print a new API token for EMAIL, creating the account if it is new."""
    from gradrill.accounts import directory
    from gradrill.base.errors import Refusal

    if promote and not role:
        raise click.UsageError("--promote needs --role.")
    settings = load_settings(data)
    try:
        with open_database(settings) as database:
            secret, link = directory.admit(database, email, role, promote=promote)
    except Refusal as refusal:
        raise click.UsageError(str(refusal)) from None
    if link:
        address = settings.link(f"/password?token={link}")
        click.echo(
            f"Created {directory.normal_email(email)}. To set a password, open {address}", err=True
        )
        if "url" not in settings.model_fields_set:
            click.echo("If the server is elsewhere, use its address or set GRADRILL_URL.", err=True)
    click.echo(secret)
