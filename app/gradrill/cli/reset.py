from pathlib import Path

import click

from gradrill.cli.common import Fault, data_option, load_settings, open_database


@click.command("reset-password")
@click.argument("email")
@data_option
def reset_password(email: str, data: Path | None) -> None:
    """Print a link with which EMAIL's owner can choose a new password, and email it if we can."""
    from gradrill.accounts.resets import email_link, reset_link
    from gradrill.base.errors import Refusal

    settings = load_settings(data)
    try:
        with open_database(settings) as database:
            link = reset_link(database, settings, email)
    except Refusal as refusal:
        raise click.UsageError(str(refusal)) from None
    if not link:
        raise click.UsageError("No account has that address.")
    click.echo(link)
    if not settings.smtp_url:
        click.echo("It works once, within a day. Be sure whose account it is.", err=True)
    elif email_link(settings, email, link):
        click.echo("It has been emailed. It works once, within a day.", err=True)
    else:
        raise Fault("The link works, but could not be emailed. Check GRADRILL_SMTP_URL.")
