"""A backup is a SQLite file, whichever database it came from and whichever it is restored to."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.util import CommandError
from sqlalchemy import URL, Connection, NullPool, create_engine, select, table, text
from sqlalchemy.exc import DataError, IntegrityError

from gradrill.base.copying import copy_tables
from gradrill.base.database import Database, engine_for, migrate
from gradrill.base.errors import Conflict, Invalid, NotFound

_DAMAGED = "That file is damaged, or is not a Gradrill backup."


def back_up(place: Path | str, file: Path) -> None:
    """The database as it is at one instant. It is only read, and so not migrated either."""
    if isinstance(place, Path) and not place.exists():
        raise NotFound(f"There is no database in {place.parent}. See --data.")
    kind = engine_for(place, connections=1)
    with kind.engine.connect() as source, _scratch(file.parent) as partial:
        kind.begin_snapshot(source)
        if not (revision := _revision(source)):
            raise NotFound("That database has nothing of Gradrill's in it.")
        with _opened(partial) as target:
            _migrate(target, revision, "The database")
            copy_tables(source, target)
        _sync(partial)
        partial.replace(file)
        _sync(file.parent)
    kind.engine.dispose()


def restore(file: Path, database: Database, workspace: Path, *, replace: bool) -> None:
    """In one transaction, so a running server has either the old data or the new."""
    workspace.mkdir(mode=0o700, parents=True, exist_ok=True)  # /tmp may be in memory
    with _scratch(workspace) as copy:
        _copy_if_sound(file, copy)
        with _opened(copy) as source:
            if not _revision(source):
                raise Invalid(_DAMAGED)
            _migrate(source, "head", "That backup")
            with database.writing() as session:
                if not replace and session.scalar(
                    select(1).select_from(table("accounts")).limit(1)
                ):
                    raise Conflict("This database has accounts. To erase them, add --replace.")
                try:
                    copy_tables(source, session.connection())
                except (KeyError, ValueError, DataError, IntegrityError):
                    raise Invalid(_DAMAGED) from None


def _copy_if_sound(file: Path, copy: Path) -> None:
    address = f"{file.resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as old, closing(sqlite3.connect(copy)) as new:
        try:
            old.backup(new)
            sound = new.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
            if not sound or new.execute("PRAGMA foreign_key_check").fetchone():
                raise Invalid(_DAMAGED)
        except sqlite3.OperationalError:
            raise  # as when there is no room for the copy
        except sqlite3.DatabaseError:
            raise Invalid(_DAMAGED) from None


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def _migrate(connection: Connection, revision: str, what: str) -> None:
    try:
        migrate(connection, revision)
    except CommandError:
        raise Invalid(f"{what} is from a newer Gradrill. Upgrade this one first.") from None


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A private file, which is gone afterwards unless it was moved."""
    with tempfile.TemporaryDirectory(prefix=".gradrill-", dir=folder) as private:
        (file := Path(private, "partial")).touch(mode=0o600)
        yield file


@contextmanager
def _opened(file: Path) -> Iterator[Connection]:
    url = URL.create("sqlite", database=str(file))
    with create_engine(url, poolclass=NullPool, hide_parameters=True).begin() as connection:
        connection.execute(text("PRAGMA synchronous = OFF"))  # it is of no use until it is whole
        yield connection


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
