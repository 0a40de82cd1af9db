"""The database: SQLite in a private folder, migrated when it is opened."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
from alembic import command
from alembic.config import Config
from sqlalchemy import JSON, URL, DateTime, Dialect, MetaData, TypeDecorator, create_engine, event
from sqlalchemy.orm import DeclarativeBase, Session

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
    type_annotation_map: ClassVar = {datetime: UtcTime, dict[str, str]: JSON}


class Database:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = folder / "gradrill.sqlite3"
        file.touch(mode=0o600)  # SQLite gives its other files the same mode
        self.engine = create_engine(
            URL.create("sqlite", database=str(file)), connect_args={"timeout": 30}, max_overflow=-1
        )
        event.listen(self.engine, "connect", _configure)
        # Threads queue here in turn, where SQLite would have them sleep and retry.
        self._writer = threading.Lock()
        self._migrate()

    def reading(self) -> Session:
        return Session(self.engine)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, on disk once the block ends. Nothing that it reads can change."""
        with self._writer, Session(self.engine, expire_on_commit=False) as session, session.begin():
            session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.writing() as session:
            config = Config(attributes={"connection": session.connection()})
            config.set_main_option("script_location", "gradrill_migrations:.")
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `writing` begins transactions itself
    for pragma in (
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        "secure_delete = ON",
    ):
        connection.execute(f"PRAGMA {pragma}")
