"""Deletes rows together with all that refers to them, as the schema's foreign keys have it."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Table, or_, select, tuple_
from sqlalchemy.orm import Session


def hanging_from(
    root: Table, which: ColumnElement[bool]
) -> Iterator[tuple[Table, ColumnElement[bool]]]:
    """Each table that leads to `root`, and the rows of it that lead to these. Parents are first."""
    reached = {root: which}
    for table in root.metadata.sorted_tables:
        ways = [
            tuple_(*key.columns).in_(
                select(*(part.column for part in key.elements)).where(reached[key.referred_table])
            )
            for key in table.foreign_key_constraints
            if key.referred_table in reached
        ]
        if ways and table is not root:
            reached[table] = or_(*ways)
    yield from reached.items()


def delete_with_dependants(session: Session, root: Table, which: ColumnElement[bool]) -> None:
    for table, rows in reversed(list(hanging_from(root, which))):
        session.execute(table.delete().where(rows))
