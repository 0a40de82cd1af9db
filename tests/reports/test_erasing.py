"""Whatever tables there are, none keeps anything of a person who has gone."""

from datetime import date, datetime

import pytest
from sqlalchemy import MetaData, select

from gradrill.accounts import directory
from gradrill.base.database import Base, new_id
from gradrill.reports.erasing import delete_account
from tests.classroom import begin, ok
from tests.support import submit

PERSONAL = {"accounts", "attempts", "submissions", "exams"}
FILLERS = {str: new_id, int: int, float: float, bool: bool, bytes: bytes, date: date.today}
FILLERS[datetime] = lambda: datetime.fromisoformat("2026-01-01")


def theirs(connection, tables, account_id):
    """One row of each table that leads to this account. Where there is none, one is made up."""
    found = {}
    for table in tables:
        keys = {key.parent: key.column for key in table.foreign_keys}
        ties = {c: found[to.table][to.name] for c, to in keys.items() if to.table in found}
        if table.name == "accounts":
            ties = {table.c.id: account_id}
        if ties and table.name not in ("problems", "members"):  # which have tests of their own
            needed = {c: value for c, value in ties.items() if not c.nullable}
            row = row_with(connection, table, needed if table.name in PERSONAL else ties)
            if needed:
                found[table] = row
    return found


def row_with(connection, table, values):
    query = select(table).where(*(column == value for column, value in values.items()))
    if not connection.execute(query).first():
        row = {
            c: filler(c) for c in table.c if not c.nullable and c is not table.autoincrement_column
        }
        for key in table.foreign_keys:
            if not key.parent.nullable:
                row[key.parent] = row_with(connection, key.column.table, {})[key.column.name]
        connection.execute(table.insert().values(row | values))
    return connection.execute(query).mappings().first()


def filler(column):
    return FILLERS.get(column.type.python_type, dict)()


@pytest.mark.long
def test_no_table_keeps_a_trace(context, course, monkeypatch):
    monkeypatch.setattr("gradrill.accounts.login.confirm", lambda *_: None)
    ann, homework = course.enrol("ann"), course.set("gd-steps")
    ok(submit(ann, begin(ann, homework)[0], "1234.5678"))
    ok(ann.post("/api/v1/exams", json={"problems": ["gd-steps"]}))
    course.adjust(ann, removed=True)

    with context.database.writing() as session:
        account, connection = directory.find(session, "ann@example.org"), session.connection()
        (schema := MetaData()).reflect(connection)
        found = theirs(connection, schema.sorted_tables, account.id)
    assert {"tokens", "gradings", "uploaded_pages", "hand_marks"} <= {table.name for table in found}
    delete_account(context, account, None)

    traces = ["1234.5678", *(row["id"] for table, row in found.items() if table.name in PERSONAL)]
    with context.database.reading() as session:
        for table in schema.sorted_tables:
            left = repr(session.execute(select(table)).all())
            assert not [trace for trace in traces if trace in left], table.name


def test_a_column_that_names_a_person_or_their_work_has_a_foreign_key():
    """Erasing follows those. Any other such column must be in a row that one of them leads to."""
    for table in Base.metadata.sorted_tables:
        names = ("account_id", "owner_id", "by_id", "attempt_id", "submission_id", "exam_id")
        if loose := [c.name for c in table.c if c.name.endswith(names) and not c.foreign_keys]:
            ties = {key.column.table.name for key in table.foreign_keys if not key.parent.nullable}
            assert ties & PERSONAL, (table.name, loose)
