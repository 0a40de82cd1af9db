import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from sqlalchemy import create_engine, event, func, select
from sqlalchemy.engine import Engine

from gradrill.accounts.models import Account
from gradrill.base.database import Base, Database, migrate
from gradrill.cli import main
from gradrill.reports.summaries import summarise
from tests.support import PCA, UNCENTRED_PCA, start, submit


@pytest.fixture
def command(data):
    return lambda *words: CliRunner().invoke(main, [*map(str, words), "--data", str(data)])


@pytest.fixture
def file(context, student, command, tmp_path):
    """A backup of some work."""
    submit(student, start(student), f"{UNCENTRED_PCA}# \0 é")
    student.post("/api/v1/exams", json={"problems": ["code-pca"]})
    student.put("/api/v1/goal", json={"minutes": 45, "exam_date": None})
    summarise(context.database)
    file = tmp_path / "backup.sqlite3"
    assert command("backup", file).exit_code == 0
    return file


def rows(database):
    with database.reading() as session:
        return {
            table.name: sorted(map(repr, session.execute(table.select())))
            for table in Base.metadata.sorted_tables
        }


def change(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


def test_a_running_server_is_put_back_only_when_told(context, student, command, file):
    assert file.stat().st_mode & 0o777 == 0o600
    before, later = rows(context.database), start(student)
    assert "--replace" in command("restore", file).output
    assert student.get(f"/api/v1/attempts/{later}").status_code == 200
    assert command("restore", file, "--replace").exit_code == 0
    assert rows(context.database) == before
    assert submit(student, start(student), PCA).json()["verdict"] == "correct"


@pytest.mark.database("sqlite")
def test_it_moves_to_postgresql(context, command, file, postgres, monkeypatch):
    monkeypatch.setenv("GRADRILL_DATABASE_URL", url := postgres.create("moved"))
    assert command("restore", file).exit_code == 0
    with closing(Database(url)) as moved:
        assert rows(moved) == rows(context.database)
        with moved.reading() as session:
            for table in Base.metadata.sorted_tables:
                if (id := table.autoincrement_column) is not None:
                    coming = func.nextval(func.pg_get_serial_sequence(table.name, id.name))
                    assert session.scalar(select(coming > func.coalesce(func.max(id), 0)))


def test_a_backup_is_of_one_instant(context, student, command, tmp_path):
    late = []

    def write_meanwhile(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO accounts"):
            late.append(start(student))

    event.listen(Engine, "before_cursor_execute", write_meanwhile)
    try:
        assert command("backup", tmp_path / "backup").exit_code == 0
    finally:
        event.remove(Engine, "before_cursor_execute", write_meanwhile)
    with closing(sqlite3.connect(tmp_path / "backup")) as backup:
        assert (len(late), backup.execute("SELECT id FROM attempts").fetchall()) == (1, [])


def test_a_backup_of_the_first_schema_is_restored(context, command, tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/old")
    with engine.begin() as connection:
        migrate(connection, "0001")
        row = "'me', 'a@example.org', 'student', NULL, '2026-12-01 09:00:00'"
        connection.exec_driver_sql(f"INSERT INTO accounts VALUES ({row})")
    engine.dispose()
    assert command("restore", tmp_path / "old").exit_code == 0
    with context.database.reading() as session:
        assert session.get_one(Account, "me").email == "a@example.org"


def test_a_bad_backup_changes_nothing(context, command, file):
    before, whole = rows(context.database), file.read_bytes()
    for spoil, cause in [
        (lambda: file.write_bytes(b""), "damaged"),
        (lambda: file.write_text("not a database" * 99), "damaged"),
        (lambda: file.write_bytes(whole[: len(whole) // 2]), "damaged"),
        (lambda: change(file, "DELETE FROM accounts"), "damaged"),
        (lambda: change(file, "DROP TABLE slips"), "damaged"),
        (lambda: change(file, "UPDATE gradings SET grade = '{'"), "damaged"),  # found part-way
        (lambda: change(file, "UPDATE alembic_version SET version_num = '9999'"), "newer"),
    ]:
        file.write_bytes(whole)
        spoil()
        result = command("restore", file, "--replace")
        assert (result.exit_code, cause in result.output) == (1, True), result
        assert rows(context.database) == before


@pytest.mark.database("sqlite")
def test_a_backup_never_spoils_a_file(command, data, file):
    whole = file.read_bytes()
    assert "--replace" in command("backup", file).output
    assert "another name" in command("backup", data / "gradrill.sqlite3", "--replace").output
    change(data / "gradrill.sqlite3", "UPDATE alembic_version SET version_num = '9999'")
    assert "No backup was written" in command("backup", file, "--replace").output
    assert (file.read_bytes(), set(file.parent.iterdir())) == (whole, {data, file})
