"""Copies every table from one database to another of the same schema, a few rows at a time."""

from sqlalchemy import JSON, Connection, MetaData, String, Table, func, select

from gradrill.base.database import Text

_BATCH = 25  # a row may hold several megabytes
# A signing key would let whoever has a backup give marks on a platform. Another is made if needed.
_NOT_COPIED = ("alembic_version", "lti_keys")


def copy_tables(source: Connection, target: Connection) -> None:
    """Replaces the target's rows. The caller holds both transactions."""
    tables = _tables(target)
    for table in reversed(tables):
        target.execute(table.delete())
    originals = {table.name: table for table in _tables(source)}
    for table in tables:
        original = originals[table.name]
        rows = source.execute(select(original).execution_options(yield_per=_BATCH))
        for batch in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in batch])
        if target.dialect.name == "postgresql" and (id := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, id.name)
            # Only ever raised, since a rollback would not put it back.
            highest = func.greatest(func.max(id), func.nextval(sequence))
            target.execute(select(func.setval(sequence, highest)))


def _tables(connection: Connection) -> list[Table]:
    """As the database has them, so that none can be forgotten. Each follows those it refers to."""
    metadata = MetaData()
    metadata.reflect(connection)
    tables = [table for table in metadata.sorted_tables if table.name not in _NOT_COPIED]
    for column in (column for table in tables for column in table.columns):
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=bool(column.nullable))
        elif isinstance(column.type, String):
            column.type = Text()
    return tables
