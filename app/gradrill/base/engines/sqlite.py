"""SQLite, in a private folder. It has one writer at a time."""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event

from gradrill.base.engines import JSON_CODEC

_LOCKS = 256  # tasks that share one merely take turns


class Sqlite:
    def __init__(self, file: Path, connections: int) -> None:
        self._folder = file.parent
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)  # SQLite gives its other files the same mode
        self.engine = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": 30},
            pool_size=connections,
            max_overflow=-1,
            hide_parameters=True,
            **JSON_CODEC,
        )
        event.listen(self.engine, "connect", _configure)
        # Threads queue here in turn, where SQLite would have them sleep and retry.
        self.writer = threading.Lock()

    def begin(self, connection: Connection, account_ids: Collection[str]) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def begin_snapshot(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    @contextmanager
    def alone(self) -> Iterator[None]:
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    @contextmanager
    def sole(self, key: int) -> Iterator[bool]:
        (locks := self._folder / "locks").mkdir(mode=0o700, exist_ok=True)
        with (locks / str(key % _LOCKS)).open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                won = True
            except BlockingIOError:
                won = False
            yield won


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `begin` begins transactions itself
    for pragma in (
        "journal_mode = WAL",
        "journal_size_limit = 16777216",  # or the log would stay as large as a restore made it
        "synchronous = FULL",
        "foreign_keys = ON",
        "secure_delete = ON",
    ):
        connection.execute(f"PRAGMA {pragma}")
