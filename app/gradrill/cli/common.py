"""What several commands share.

The settings and the database are imported as they are used, since Gradescope has neither.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gradrill.base.errors import Refusal
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import SandboxError

if TYPE_CHECKING:
    from gradrill.base.database import Database
    from gradrill.base.settings import Settings

settings_option = click.option(
    "--data",
    "settings",
    callback=lambda _, __, data: load_settings(data),
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that holds the database.  [default: gradrill in your user data folder]",
)


class Fault(click.ClickException):
    """Something is wrong with us or with this host, not with what was asked."""

    exit_code = 3


@contextmanager
def open_grader() -> Iterator[Grader]:
    with sandbox_faults(), Grader() as grader:
        yield grader


@contextmanager
def sandbox_faults() -> Iterator[None]:
    try:
        yield
    except SandboxError as error:
        raise Fault(f"This host cannot grade. {error}") from None


@contextmanager
def refusals_as_usage_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise click.UsageError(str(refusal)) from None


@contextmanager
def open_database(settings: "Settings") -> Iterator["Database"]:
    from sqlalchemy.exc import DatabaseError

    from gradrill.base.database import Database, FromNewerRelease

    where = settings.database_name
    try:
        database = Database(settings.database, settings.database_connections)
    except OSError as error:
        raise Fault(f"Cannot keep data in {settings.data}: {error.strerror}. See --data.") from None
    except DatabaseError as error:
        raise Fault(f"Cannot open the database in {where}: {error.orig}.") from None
    except FromNewerRelease:
        raise Fault(f"The database in {where} is from a newer Gradrill. Upgrade.") from None
    with closing(database):
        yield database


def load_settings(data: Path | None) -> "Settings":
    from pydantic import ValidationError

    from gradrill.base.settings import Settings

    given: dict[str, Any] = {"data": data} if data else {}
    try:
        settings = Settings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise click.UsageError(f"GRADRILL_{str(fault['loc'][0]).upper()}: {fault['msg']}") from None
    if settings.database_url:
        _require("psycopg", "GRADRILL_DATABASE_URL")
    if settings.broker_url:
        _require("celery", "GRADRILL_BROKER_URL")
        _require("redis", "GRADRILL_BROKER_URL")
    return settings


def _require(module: str, setting: str) -> None:
    if not find_spec(module):
        raise Fault(f'{setting} needs {module}. Install the extra: pip install "gradrill[cluster]"')
