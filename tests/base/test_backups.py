import json
import sqlite3
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner
from sqlalchemy import create_engine, event, func, select
from sqlalchemy.engine import Engine

from gradrill.accounts.models import Account
from gradrill.base.backups import restore
from gradrill.base.database import Base, Database, migrate
from gradrill.base.errors import Invalid
from gradrill.cli import main
from gradrill.reports.summaries import summarise
from gradrill.work.models.uploads import UploadedPage
from tests.support import PCA, ROOT, UNCENTRED_PCA, run, start, submit


@pytest.fixture
def command(data):
    return lambda *words: CliRunner().invoke(main, [*map(str, words), "--data", str(data)])


@pytest.fixture
def file(context, student, command, tmp_path):
    """A backup of some work."""
    submit(student, attempt := start(student), f"{UNCENTRED_PCA}# \0 é")
    with context.database.writing() as session:
        page = {"digest": "a", "number": 1, "width": 1, "height": 1, "jpeg": bytes(range(256))}
        session.add(UploadedPage(attempt_id=attempt, **page))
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
            if table.name != "heartbeats"  # which a running server rewrites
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


def without_checksum(file):
    """As the releases before checksums wrote it."""
    change(file, "PRAGMA user_version = 0"), change(file, "PRAGMA application_id = 0")


@pytest.mark.database("sqlite")
def test_any_changed_byte_is_noticed(context, command, file, data):
    whole = file.read_bytes()
    in_an_answer = whole.rindex(b"X + 0")
    for place in (*range(100), in_an_answer, len(whole) - 1):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(Invalid, match="damaged"):
            restore(file, context.database, data, replace=True)


@pytest.mark.long
@pytest.mark.database("sqlite")
@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("release", ["eae5d02", "7c3be11"])
def test_what_a_release_backed_up_is_restored(command, data, tmp_path, release, journal):
    query = "SELECT id, answers FROM submissions ORDER BY id"
    with closing(sqlite3.connect(file := tmp_path / "old")) as old:
        old.executescript((ROOT / f"tests/migrations/releases/{release}.sql").read_text("utf-8"))
        old.execute(f"PRAGMA journal_mode = {journal}")
        then = [(id, json.loads(answers)) for id, answers in old.execute(query)]
    assert "no checksum" in command("restore", file).output
    with closing(sqlite3.connect(data / "gradrill.sqlite3")) as new:
        assert [(id, json.loads(answers)) for id, answers in new.execute(query)] == then != []


def killed_part_way(*words):
    script = (
        "import os, sys; from gradrill.base import backups; from gradrill.cli import main\n"
        "copy = backups.copy_tables\n"
        "backups.copy_tables = lambda *ends: (copy(*ends), os.kill(os.getpid(), 9))\n"
        "main(sys.argv[1:])"
    )
    assert run("-c", script, *words, command=sys.executable).returncode == -9


@pytest.mark.long
@pytest.mark.database("sqlite")
def test_killed_commands_leave_no_copy_for_long(context, student, command, file, data, tmp_path):
    later, before = start(student), set(data.rglob("*"))
    killed_part_way("restore", file, "--replace", "--data", data)
    assert {path for path in data.rglob("*") if "locks" not in path.parts} <= before
    assert student.get(f"/api/v1/attempts/{later}").status_code == 200

    killed_part_way("backup", file, "--replace", "--data", data)
    assert command("backup", file, "--replace").exit_code == 0
    assert set(tmp_path.iterdir()) == {data, file}


def test_a_bad_backup_changes_nothing_even_with_no_checksum(context, command, file):
    without_checksum(file)
    before, whole = rows(context.database), file.read_bytes()
    for spoil, cause in [
        (lambda: file.write_bytes(b""), "damaged"),
        (lambda: file.write_text("not a database" * 99), "damaged"),
        (lambda: file.write_bytes(whole[: len(whole) // 2]), "damaged"),
        (lambda: change(file, "DELETE FROM accounts"), "damaged"),
        (lambda: change(file, "DROP TABLE slips"), "damaged"),
        (lambda: change(file, "UPDATE gradings SET grade = '{'"), "damaged"),
        (lambda: change(file, "UPDATE gradings SET grade = '{}'"), "damaged"),
        (lambda: change(file, "UPDATE attempts SET created_at = 'Monday'"), "damaged"),
        (lambda: change(file, "UPDATE accounts SET email = CAST(x'ff' AS TEXT)"), "damaged"),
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
