"""The database: SQLite or PostgreSQL, migrated when it is opened."""

import re
import secrets
import threading
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
from sqlalchemy import JSON, Connection, DateTime, Dialect, MetaData, String, TypeDecorator, inspect
from sqlalchemy.orm import DeclarativeBase, Session

from gradrill.base.engines.postgresql import Postgresql
from gradrill.base.engines.sqlite import Sqlite
from gradrill.base.errors import Unavailable
from gradrill_migrations import versions

_SEAT_SECONDS = 30
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")

Stored = TypeVar("Stored")


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """Says nothing of how many others there are."""
    return secrets.token_hex(10)


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


class Text(TypeDecorator[str]):
    """PostgreSQL has no NUL, and UTF-8 no lone surrogate. Answers are JSON, which keeps both."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)


class Document(TypeDecorator[Stored], Generic[Stored]):
    """A dataclass kept as JSON. A field added later needs a default, so that old rows load."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, shape: type[Stored]) -> None:
        super().__init__()
        self.shape = shape

    def process_bind_param(self, value: Stored | None, dialect: Dialect) -> Any:
        return msgspec.to_builtins(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Stored | None:
        return None if value is None else msgspec.convert(value, self.shape)


class Base(DeclarativeBase):
    # SQLite can alter only the constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, datetime: UtcTime, dict[str, str]: JSON}


class Database:
    def __init__(self, place: Path | str, connections: int = 10) -> None:
        self._kind = engine_for(place, connections)
        self.engine = self._kind.engine
        self._seats = threading.Semaphore(connections)
        self._thread = threading.local()
        with self.alone(), self.writing() as session:
            if not _is_up_to_date(session.connection()):
                migrate(session.connection())

    @property
    def reads_at_once(self) -> bool:
        """Whether a read waits for no network, no connection and no writer."""
        return isinstance(self._kind, Sqlite)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._seat(), Session(self.engine) as session:
            yield session

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """For reads that must agree with one another: they all see the same instant."""
        with self.reading() as session:
            self._kind.begin_snapshot(session.connection())
            yield session

    @contextmanager
    def writing(self, *account_ids: str) -> Iterator[Session]:
        """One transaction, on disk once the block ends. Nothing that it reads can change.

        Given accounts, it must change only their rows, and rely on no other's. On PostgreSQL it
        then runs alongside other accounts' transactions.
        """
        session = Session(self.engine, expire_on_commit=False)
        with self._kind.writer, self._seat(), session, session.begin():
            self._kind.begin(session.connection(), account_ids)
            yield session

    def alone(self) -> AbstractContextManager[None]:
        """Processes that start together go through this block one at a time."""
        return self._kind.alone()

    def sole(self, task: str) -> AbstractContextManager[bool]:
        """True for one process at a time, until it leaves the block or dies. It never waits."""
        return self._kind.sole(zlib.crc32(task.encode()) >> 1)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _seat(self) -> Iterator[None]:
        """Bounds PostgreSQL's connections. A thread that holds one never waits for a second."""
        if self.reads_at_once or getattr(self._thread, "seated", False):
            yield
            return
        if not self._seats.acquire(timeout=_SEAT_SECONDS):
            raise Unavailable("The database is busy. Please try again.", {"Retry-After": "5"})
        self._thread.seated = True
        try:
            yield
        finally:
            self._thread.seated = False
            self._seats.release()


def engine_for(place: Path | str, connections: int) -> Sqlite | Postgresql:
    """`place` is a SQLite file, or PostgreSQL's URL."""
    return Sqlite(place, connections) if isinstance(place, Path) else Postgresql(place, connections)


class FromNewerRelease(Exception):
    pass


def _is_up_to_date(connection: Connection) -> bool:
    """Each migration's file is named for its revision, and they are numbered in order."""
    known = [module.name.partition("_")[0] for module in iter_modules(versions.__path__)]
    stored = None
    if inspect(connection).has_table("alembic_version"):
        stored = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if stored and stored not in known:
        raise FromNewerRelease
    return stored == max(known)


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command  # only when it is needed, as it is slow to import
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "gradrill_migrations:.")
    command.upgrade(config, revision)
