import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import click
from sqlalchemy.exc import DBAPIError

from gradrill.base import backups
from gradrill.base.errors import Refusal
from gradrill.base.settings import Settings
from gradrill.cli.common import Fault, open_database, settings_option


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Allow FILE to exist already.")
@settings_option
def backup(file: Path, replace: bool, settings: Settings) -> None:
    """Write the whole database to FILE. The server may keep running."""
    if file.exists():
        own = isinstance(settings.database, Path) and settings.database.resolve() == file.resolve()
        if own or not file.is_file():
            raise click.UsageError(f"{file} cannot be replaced by a backup. Choose another name.")
        if not replace:
            raise click.UsageError(f"{file} exists. To write over it, add --replace.")
    with _explained("No backup was written"):
        backups.back_up(settings.database, file)
    click.echo(f"Backed up {settings.database_name} to {file}.", err=True)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Erase the accounts and the work that are there.")
@settings_option
def restore(file: Path, replace: bool, settings: Settings) -> None:
    """Make the database what it was when FILE was written."""
    import_module("gradrill.server.application")  # for every model, by which rows are checked
    with open_database(settings) as database, _explained("Nothing was restored"):
        had_checksum = backups.restore(file, database, settings.data, replace=replace)
    click.echo(f"Restored {file} to {settings.database_name}.", err=True)
    if not had_checksum:
        click.echo("It has no checksum, so only the form of its rows was checked.", err=True)


@contextmanager
def _explained(outcome: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise click.ClickException(f"{outcome}. {refusal}") from None
    except DBAPIError as error:
        raise Fault(f"{outcome}: {error.orig}.") from None
    except sqlite3.Error as error:
        raise Fault(f"{outcome}: {error}.") from None
    except OSError as error:
        raise Fault(f"{outcome}: {error.strerror}.") from None
