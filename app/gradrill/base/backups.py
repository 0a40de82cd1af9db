"""A backup is a SQLite file, whichever database it came from and whichever it is restored to.

Its header's "user version" is a CRC-32 of the whole file. Its "application id" says that it has
one, so that no single change can make it pass for a backup from before there were checksums.
"""

import fcntl
import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path

import msgspec
from alembic.migration import MigrationContext
from alembic.util import CommandError
from sqlalchemy import Connection, StaticPool, create_engine, select, table
from sqlalchemy.exc import DataError, IntegrityError, OperationalError

from gradrill.base.copying import copy_tables
from gradrill.base.database import Base, Database, engine_for, migrate
from gradrill.base.errors import Conflict, Invalid, NotFound

_DAMAGED = "That file is damaged, or is not a Gradrill backup."
_USER_VERSION, _APPLICATION_ID = slice(60, 64), slice(68, 72)
_OURS, _UNSET = b"Grdl", bytes(4)
_SCRATCH = ".gradrill-"


def back_up(place: Path | str, file: Path) -> None:
    """The database as it is at one instant. It is only read, and so not migrated either."""
    if isinstance(place, Path) and not place.exists():
        raise NotFound(f"There is no database in {place.parent}. See --data.")
    kind = engine_for(place, connections=1)
    with kind.engine.connect() as source, _scratch(file.parent) as partial:
        kind.begin_snapshot(source)
        if not (revision := _revision(source)):
            raise NotFound("That database has nothing of Gradrill's in it.")
        with closing(_connect(partial)) as written, _transaction(written) as target:
            _migrate(target, revision, "The database")
            copy_tables(source, target)
        _seal(partial)
        _sync(partial)
        partial.replace(file)
        _sync(file.parent)
    kind.engine.dispose()


def restore(file: Path, database: Database, workspace: Path, *, replace: bool) -> bool:
    """In one transaction, so a running server has either the old data or the new.

    Says whether the file had a checksum.
    """
    is_sealed = _check_seal(file)
    workspace.mkdir(mode=0o700, parents=True, exist_ok=True)  # /tmp may be in memory
    _sweep(workspace)
    with _nameless(workspace) as copy:
        _copy_if_sound(file, copy)
        with _transaction(copy) as source:
            if not _revision(source):
                raise Invalid(_DAMAGED)
            with _failures_as_damage():
                _migrate(source, "head", "That backup")
                if not is_sealed:
                    _read_every_row(source)
            with database.writing() as session:
                if not replace and session.scalar(
                    select(1).select_from(table("accounts")).limit(1)
                ):
                    raise Conflict("This database has accounts. To erase them, add --replace.")
                with _failures_as_damage():
                    copy_tables(source, session.connection())
    return is_sealed


def _seal(file: Path) -> None:
    with file.open("r+b") as stream:
        stream.seek(_APPLICATION_ID.start)
        stream.write(_OURS)
        checksum = _checksum(stream)
        stream.seek(_USER_VERSION.start)
        stream.write(checksum)


def _check_seal(file: Path) -> bool:
    with file.open("rb") as stream:
        header = stream.read(_APPLICATION_ID.stop)
        if header[_USER_VERSION] == header[_APPLICATION_ID] == _UNSET:
            return False
        if header[_USER_VERSION] != _checksum(stream):
            raise Invalid(_DAMAGED)
        return True


def _checksum(stream: BufferedIOBase) -> bytes:
    """Of all but the place where it is kept."""
    stream.seek(0)
    crc = zlib.crc32(stream.read(_USER_VERSION.start))
    stream.seek(_USER_VERSION.stop)
    while block := stream.read(2**20):
        crc = zlib.crc32(block, crc)
    return crc.to_bytes(4)


def _copy_if_sound(file: Path, copy: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as old:
        try:
            old.backup(copy)
            sound = copy.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
            if not sound or copy.execute("PRAGMA foreign_key_check").fetchone():
                raise Invalid(_DAMAGED)
        except sqlite3.OperationalError:
            raise  # as when there is no room for the copy
        except sqlite3.DatabaseError:
            raise Invalid(_DAMAGED) from None


def _read_every_row(source: Connection) -> None:
    """As the server will. With no checksum, that is the best test there is."""
    for known in Base.metadata.sorted_tables:
        for _ in source.execute(select(known)):
            pass


@contextmanager
def _failures_as_damage() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, msgspec.MsgspecError, DataError, IntegrityError):
        raise Invalid(_DAMAGED) from None
    except OperationalError as error:
        # A missing table, or text that is not UTF-8. Any other code is trouble with a disk.
        code = getattr(error.orig, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
        if isinstance(error.orig, sqlite3.Error) and code == sqlite3.SQLITE_ERROR:
            raise Invalid(_DAMAGED) from None
        raise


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
    _sweep(folder)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder) as private:
        (file := Path(private, "partial")).touch(mode=0o600)
        with _held(file.parent):
            yield file


def _sweep(folder: Path) -> None:
    """Removes what a killed command left. An empty file may be one that is not yet held."""
    for file in folder.glob(f"{_SCRATCH}*/partial"):
        with suppress(OSError):
            if file.stat().st_size:
                with _held(file.parent):
                    shutil.rmtree(file.parent)


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _nameless(folder: Path) -> Iterator[sqlite3.Connection]:
    """SQLite unlinks a temporary database at once, so it is gone however this process ends."""
    quoted = str(folder.resolve()).replace("'", "''")
    with closing(sqlite3.connect("")) as setting:  # which is the whole process's
        setting.execute(f"PRAGMA temp_store_directory = '{quoted}'")
        try:
            with closing(_connect("")) as connection:
                yield connection
        finally:
            setting.execute("PRAGMA temp_store_directory = ''")


def _connect(file: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(file)
    # It is of no use until it is whole.
    connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    return connection


@contextmanager
def _transaction(file: sqlite3.Connection) -> Iterator[Connection]:
    engine = create_engine(
        "sqlite://", creator=lambda: file, poolclass=StaticPool, hide_parameters=True
    )
    with engine.begin() as connection:
        yield connection


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
