"""PostgreSQL. Advisory locks keep writers apart, unless they act for different accounts."""

import select
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from sqlalchemy import Connection, create_engine, event, make_url
from sqlalchemy.exc import DisconnectionError

from gradrill.base.engines import JSON_CODEC

if TYPE_CHECKING:
    import psycopg

_EVERYTHING, _ACCOUNT, _STARTING, _TASK = 1, 2, 3, 4  # the first half of a lock's key
# A host that vanishes is noticed within half a minute. The URL may say otherwise.
_PATIENCE = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}


class Postgresql:
    def __init__(self, url: str, connections: int) -> None:
        given = make_url(url)
        self.engine = create_engine(
            given.set(drivername="postgresql+psycopg", query={**_PATIENCE, **given.query}),
            # `begin` begins transactions itself, so a read is a single round trip.
            connect_args={"autocommit": True, "client_encoding": "utf8"},
            pool_size=connections,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
            **JSON_CODEC,
            use_native_hstore=False,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "checkout", _refuse_if_closed)
        self.writer = nullcontext()

    def begin(self, connection: Connection, account_ids: Collection[str]) -> None:
        # In one order, so that there is no deadlock. Two that collide merely take turns.
        keys = sorted({zlib.crc32(id.encode()) >> 1 for id in account_ids})
        locks = f"pg_advisory_xact_lock{'_shared' if keys else ''}({_EVERYTHING}, 0)"
        locks += "".join(f", pg_advisory_xact_lock({_ACCOUNT}, {key})" for key in keys)
        # A stricter level would take its snapshot before the locks were granted.
        connection.exec_driver_sql(f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT {locks}")

    def begin_snapshot(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self.engine.connect() as connection:
            connection.detach()  # so that it is closed at the end, which frees the lock
            connection.exec_driver_sql("SET lock_timeout = 0")
            connection.exec_driver_sql(f"SELECT pg_advisory_lock({_STARTING}, 0)")
            yield

    @contextmanager
    def sole(self, key: int) -> Iterator[bool]:
        with self.engine.connect() as connection:
            connection.detach()
            asked = connection.exec_driver_sql(f"SELECT pg_try_advisory_lock({_TASK}, {key})")
            yield bool(asked.scalar())


def _configure(connection: "psycopg.Connection", _: object) -> None:
    # A process that freezes must not keep its locks for ever.
    connection.execute("SET lock_timeout = '30s'; SET idle_in_transaction_session_timeout = '60s'")
    # A host that is tuned for speed would acknowledge answers that a crash then loses.
    connection.execute(
        "SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off'"
    )


def _refuse_if_closed(connection: "psycopg.Connection", *_: object) -> None:
    """An idle connection has nothing to read but a farewell, so this needs no round trip."""
    socket = select.poll()
    socket.register(connection.fileno(), select.POLLIN)
    if socket.poll(0):
        raise DisconnectionError  # the pool then makes a new one
