"""`token` and `reset-password`, for whoever runs the server."""

from typing import get_args

import click

from gradrill.accounts import directory
from gradrill.accounts.permissions import Role
from gradrill.accounts.resets import email_link, reset_link
from gradrill.base.settings import Settings
from gradrill.cli.common import Fault, open_database, refusals_as_usage_errors, settings_option


@click.command()
@click.argument("email")
@click.option("--role", type=click.Choice(get_args(Role)), help="[default: student]")
@click.option("--promote", is_flag=True, help="Allow --role to change an existing account's role.")
@click.option("--use-existing", is_flag=True, help="You know who signed up with this address.")
@click.option(
    "--reclaim", is_flag=True, help="Void the account's password, log-ins and other tokens."
)
@settings_option
def token(
    email: str,
    role: Role | None,
    promote: bool,
    use_existing: bool,
    reclaim: bool,
    settings: Settings,
) -> None:
    """Print a new API token for EMAIL, creating the account if it is new."""
    if promote and not role:
        raise click.UsageError("--promote needs --role.")
    if use_existing and reclaim:
        raise click.UsageError("Choose one of --use-existing and --reclaim.")
    with refusals_as_usage_errors(), open_database(settings) as database:
        secret, link = directory.admit(
            database, email, role, promote=promote, is_known=use_existing, reclaim=reclaim
        )
    if link:
        address = settings.link(f"/password?token={link}")
        done = f"{'Reclaimed' if reclaim else 'Created'} {directory.normal_email(email)}"
        aim = "set a password" if settings.passwords else "log in once"
        click.echo(f"{done}. To {aim}, open {address}", err=True)
        if "url" not in settings.model_fields_set:
            click.echo("If the server is elsewhere, use its address or set GRADRILL_URL.", err=True)
    click.echo(secret)


@click.command("reset-password")
@click.argument("email")
@settings_option
def reset_password(email: str, settings: Settings) -> None:
    """Print a link with which EMAIL's owner can choose a new password, and email it if we can."""
    with refusals_as_usage_errors(), open_database(settings) as database:
        link = reset_link(database, settings, email)
    if not link:
        raise click.UsageError("No account has that address.")
    click.echo(link)
    if not settings.smtp_url:
        click.echo("It works once, within a day. Be sure whose account it is.", err=True)
    elif email_link(settings, email, link):
        click.echo("It has been emailed. It works once, within a day.", err=True)
    else:
        raise Fault("The link works, but could not be emailed. Check GRADRILL_SMTP_URL.")
