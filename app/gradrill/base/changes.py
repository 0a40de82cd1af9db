"""Lets a request look at what each of its transactions changed, just before that commits.

    with checked_by(check):
        setting.change_assignment(...)

If `check` raises, the transaction is rolled back. So a rule that holds for every use case is
written once, and no use case can forget it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection, Delete, event, inspect, select
from sqlalchemy.orm import Mapper, ORMExecuteState, Session

from gradrill.base.database import Base

Values = dict[str, Any]  # by column


@dataclass(frozen=True)
class Change:
    """To one row. `before` is empty if it is new, and `after` if it has gone."""

    model: type[Base]
    before: Values
    after: Values
    is_touched: bool = False

    @property
    def row(self) -> Values:
        return self.after or self.before


Check = Callable[[Session, list[Change]], None]

_CHECK = ContextVar[Check | None]("check", default=None)
_TRACKED: set[type[Base]] = set()


@contextmanager
def checked_by(check: Check | None) -> Iterator[None]:
    token = _CHECK.set(check)
    try:
        yield
    finally:
        _CHECK.reset(token)


def track(*models: type[Base]) -> None:
    """Checks are told of changes to these alone, and not of those made by a bulk `update`."""
    for model in set(models) - _TRACKED:
        _TRACKED.add(model)
        event.listen(model, "after_insert", partial(_flushed, False, True))
        event.listen(model, "after_update", partial(_flushed, True, True))
        event.listen(model, "after_delete", partial(_flushed, True, False))


def touch(session: Session, row: Base) -> None:
    """Has checks look at this row, although what has changed about it is stored elsewhere."""
    mapper = inspect(type(row))
    values = {column.name: getattr(row, column.name) for column in mapper.columns}
    session.info.setdefault("changes", {})[row] = Change(type(row), values, values, True)


def _flushed(was: bool, stays: bool, mapper: Mapper[Any], _: Connection, row: Base) -> None:
    state = inspect(row)
    if not _CHECK.get() or not state.session:
        return
    after = {column.name: state.dict.get(column.name) for column in mapper.columns}
    history = {name: old for name in after if was for old in state.attrs[name].history.deleted}
    _note(state.session, mapper, after | history if was else {}, after if stays else {})


@event.listens_for(Session, "do_orm_execute")
def _note_bulk_delete(asked: ORMExecuteState) -> None:
    statement = asked.statement
    if not isinstance(statement, Delete) or not _CHECK.get():
        return
    mapper = asked.bind_mapper  # which may be that of a subquery
    if mapper and mapper.class_ in _TRACKED and mapper.local_table == statement.table:
        asked.session.flush()
        going = select(mapper.local_table)
        going = going if statement.whereclause is None else going.where(statement.whereclause)
        for row in asked.session.execute(going, asked.parameters).mappings():
            _note(asked.session, mapper, dict(row), {})


def _note(session: Session, mapper: Mapper[Any], before: Values, after: Values) -> None:
    """A row that changes twice has one change, from its first state to its last."""
    noted = session.info.setdefault("changes", {})
    key = mapper, *((after or before)[column.name] for column in mapper.primary_key)
    noted[key] = Change(mapper.class_, noted[key].before if key in noted else before, after)


@event.listens_for(Session, "before_commit")
def _check(session: Session) -> None:
    if (check := _CHECK.get()) and not session.in_nested_transaction():
        session.flush()
        noted = session.info.pop("changes", {}).values()
        check(session, [c for c in noted if c.is_touched or c.before != c.after])
